# The sixth floor of an office building, 36 by 20 metres. docs/worlds.md gives the format.
start: {at: [1.8, 2.6], heading: 20}

rooms:
  - {name: Corridor, box: [0, 0, 36, 20]}

  # South side
  - {name: Room 625, sign: Room 625, box: [0, 0, 5, 5], doors: [{at: [3.9, 5]}]}
  - {name: Room 624, sign: Room 624, box: [5, 0, 9, 5], doors: [{at: [7.9, 5]}]}
  - {name: Room 623, sign: Room 623, box: [9, 0, 13.5, 5], doors: [{at: [10.2, 5], shut: true}]}
  - {name: Room 622, sign: Room 622, box: [13.5, 0, 17, 5], doors: [{at: [15.9, 5]}]}
  - {name: Kitchen, sign: Kitchen, box: [17, 0, 24, 5], doors: [{at: [21.6, 5], width: 1.2}]}
  - {name: Room 621, sign: Room 621, box: [24, 0, 28, 5], doors: [{at: [25.1, 5]}]}
  - {name: Room 620, sign: Room 620, box: [28, 0, 32.5, 5], doors: [{at: [31.2, 5]}]}
  - {name: Store, sign: Store, box: [32.5, 0, 36, 5], doors: [{at: [34.6, 5], shut: true}]}

  # The core, between the two corridors
  - {name: Library, sign: Library, box: [0, 7.4, 6.5, 12.6], doors: [{at: [4.5, 12.6]}]}
  - {name: Print Room, sign: Print Room, box: [6.5, 7.4, 10.5, 12.6], doors: [{at: [8, 12.6]}]}
  - name: Glass Office
    sign: Glass Office
    box: [10.5, 7.4, 17, 12.6]
    walls: frosted
    doors: [{at: [13, 7.4]}]
  - name: Meeting Room
    sign: Meeting Room
    box: [19.4, 7.4, 28, 12.6]
    doors: [{at: [26.4, 7.4], width: 1.2}]
  - {name: Toilets, sign: Toilets, box: [28, 7.4, 33.6, 12.6], doors: [{at: [33.6, 9.2]}]}

  # North side
  - {name: Room 610, sign: Room 610, box: [0, 15, 5.5, 20], doors: [{at: [1.4, 15]}]}
  - {name: Room 611, sign: Room 611, box: [5.5, 15, 10, 20], doors: [{at: [6.7, 15]}]}
  - {name: Room 612, sign: Room 612, box: [10, 15, 16, 20], doors: [{at: [14.6, 15]}]}
  - {name: Room 613, sign: Room 613, box: [16, 15, 20.5, 20], doors: [{at: [17.2, 15], shut: true}]}
  - {name: Room 614, sign: Room 614, box: [20.5, 15, 25, 20], doors: [{at: [22.8, 15]}]}
  - {name: Lobby, box: [25, 15, 31, 20], walls: none}
  - {name: Room 615, sign: Room 615, box: [31, 15, 36, 20], doors: [{at: [34.7, 15]}]}

objects:
  # Lobby and corridors
  - {kind: elevator, at: [28.6, 19.85], size: [1.6, 0.2, 2.2]}
  - {kind: sofa, at: [25.5, 17.6], size: [0.85, 2.0, 0.8]}
  - {kind: plant, at: [30.5, 19.4], size: [0.5, 0.5, 1.3]}
  - {kind: person, at: [26.6, 19.2], size: [0.5, 0.4, 1.7], heading: 180}
  - {kind: plant, at: [0.4, 6.9], size: [0.5, 0.5, 1.3]}
  - {kind: bench, at: [6.2, 7.1], size: [1.6, 0.45, 0.45]}
  - {kind: water cooler, at: [19.15, 10.6], size: [0.35, 0.35, 1.1]}
  - {kind: vending machine, at: [35.55, 11.6], size: [0.8, 1.0, 1.9]}
  - {kind: locker, at: [12.2, 14.7], size: [2.2, 0.45, 1.8]}
  - {kind: bin, at: [29.4, 5.3], size: [0.4, 0.4, 0.7]}

  # Offices
  - {kind: desk, at: [1.2, 0.7], size: [1.6, 0.8, 0.75]}
  - {kind: laptop, name: my laptop, at: [1.3, 0.8], size: [0.35, 0.25, 0.22], base: 0.75}
  - {kind: chair, at: [1.2, 1.5], size: [0.5, 0.5, 0.95], heading: 180}
  - {kind: bookcase, at: [4.7, 1.6], size: [0.4, 1.8, 1.9]}
  - {kind: desk, at: [5.5, 2.2], size: [0.8, 1.6, 0.75]}
  - {kind: chair, at: [6.3, 2.2], size: [0.5, 0.5, 0.95], heading: 90}
  - {kind: cabinet, at: [8.3, 0.35], size: [1.0, 0.5, 1.3]}
  - {kind: desk, at: [12.2, 1.4], size: [1.6, 0.8, 0.75], heading: 30}
  - {kind: desk, at: [15.2, 0.5], size: [2.4, 0.8, 0.75]}
  - {kind: chair, at: [14.8, 1.3], size: [0.5, 0.5, 0.95], heading: 180}
  - {kind: desk, at: [27.5, 1.6], size: [0.8, 2.0, 0.75]}
  - {kind: bookcase, at: [25.2, 0.3], size: [1.8, 0.4, 1.9]}
  - {kind: desk, at: [29.6, 2.2], size: [1.6, 1.6, 0.75]}
  - {kind: shelf, at: [32.9, 2.0], size: [0.6, 3.2, 2.0]}
  - {kind: desk, at: [3.9, 19.4], size: [2.4, 0.8, 0.75]}
  - {kind: armchair, at: [0.7, 19.2], size: [0.85, 0.85, 0.9]}
  - {kind: desk, at: [9.5, 17.8], size: [0.8, 1.6, 0.75]}
  - {kind: desk, at: [11.8, 17.8], size: [1.6, 1.6, 0.75]}
  - {kind: cabinet, at: [15.2, 19.65], size: [1.2, 0.5, 1.3]}
  - {kind: desk, at: [19.2, 18.9], size: [1.6, 0.8, 0.75]}
  - {kind: desk, at: [21.0, 18.4], size: [0.8, 1.6, 0.75]}
  - {kind: plant, at: [24.5, 19.5], size: [0.5, 0.5, 1.3]}
  - {kind: desk, at: [32.6, 18.6], size: [1.6, 0.8, 0.75], heading: -20}

  # Shared rooms
  - {kind: counter, at: [19.2, 0.4], size: [4.0, 0.65, 0.9]}
  - {kind: coffee machine, at: [18.4, 0.5], size: [0.35, 0.35, 0.4], base: 0.9}
  - {kind: fridge, at: [23.5, 0.5], size: [0.75, 0.75, 1.8]}
  - {kind: table, at: [18.8, 3.2], size: [1.4, 0.9, 0.75]}
  - {kind: bookcase, at: [0.3, 10], size: [0.4, 4.0, 2.0]}
  - {kind: bookcase, at: [3.2, 7.7], size: [4.0, 0.4, 2.0]}
  - {kind: printer, at: [9.9, 8.2], size: [0.7, 0.9, 1.1]}
  - {kind: table, at: [14.4, 10.6], size: [2.4, 1.1, 0.75]}
  - {kind: whiteboard, at: [10.62, 10.2], size: [0.08, 2.0, 1.1], base: 0.9}
  - {kind: table, at: [23.2, 10.1], size: [4.4, 1.4, 0.75]}
  - {kind: television, at: [19.52, 10.1], size: [0.1, 1.5, 0.85], base: 1.0}
  - {kind: toilet, at: [28.45, 8.4], size: [0.7, 0.45, 0.8]}
  - {kind: sink, at: [31.6, 12.25], size: [1.6, 0.55, 0.85]}
