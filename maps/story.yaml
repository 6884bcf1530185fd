# The two-day story of the EvoLife paper. Each visit is a new start of the robot, with one memory.
visits:
  - day: 1
    world: office.yaml
    tasks:
      - text: Go to the elevator
      - text: Go back to room 625
        shut: [Room 625]

  # With no day, a visit is not scored. This one puts a second site into memory.
  - world: annex.yaml
    tasks:
      - text: Go to the glass office

  - day: 2
    world: office.yaml
    start: {at: [30.5, 13.6], heading: 115}
    move:
      my laptop: {at: [18.9, 3.3]}
    tasks:
      - text: Go to the glass office
