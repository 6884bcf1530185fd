# The two-day story on a smaller floor, for a simulator that runs in real time.
visits:
  - day: 1
    world: annex.yaml
    start: {at: [2.6, 2.4], heading: 90}
    tasks:
      - text: Go to the sofa
      - text: Go back to room 101
        shut: [Room 101]

  - day: 2
    world: annex.yaml
    start: {at: [2.0, 5.9], heading: -70}
    tasks:
      - text: Go to the glass office
