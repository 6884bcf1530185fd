# A smaller office in another building. It has a glass office too, so mixing the two up would show.
start: {at: [6.5, 5.7], heading: 0}

rooms:
  - {name: Corridor, box: [0, 0, 15, 11.5]}
  - {name: Room 101, sign: Room 101, box: [0, 0, 4, 4.5], doors: [{at: [2.8, 4.5]}]}
  - {name: Workshop, sign: Workshop, box: [4, 0, 11, 4.5], doors: [{at: [6.2, 4.5], width: 1.2}]}
  - {name: Room 102, sign: Room 102, box: [0, 6.9, 6, 11.5], doors: [{at: [4.6, 6.9]}]}
  - name: Glass Office
    sign: Glass Office
    box: [6, 6.9, 12, 11.5]
    walls: glass
    doors: [{at: [10.2, 6.9]}]

objects:
  - {kind: desk, at: [1.0, 1.2], size: [0.8, 1.6, 0.75]}
  - {kind: workbench, at: [8.4, 0.6], size: [3.6, 0.9, 0.9]}
  - {kind: desk, at: [1.8, 10.6], size: [2.0, 0.8, 0.75]}
  - {kind: table, at: [8.2, 9.8], size: [2.0, 1.0, 0.75]}
  - {kind: sofa, at: [14.5, 2.2], size: [0.85, 2.0, 0.8]}
  - {kind: plant, at: [14.5, 11.0], size: [0.5, 0.5, 1.3]}
