# Parameters for all six nodes, at their defaults. Copy this file and pass it as params:=FILE.
# The planner, the model, its endpoint and the memory file are launch arguments.
/**:
  ros__parameters:
    robot:
      radius: 0.18          # of the footprint, in metres
      height: 1.2           # anything lower is an obstacle
      map_frame: map
      odom_frame: odom
      base_frame: base_link
    budget:                 # for each task
      decisions: 150
      metres: 300.0
      seconds: 1800.0
    planner:
      timeout: 120.0        # seconds to wait for one reply from the model
      price_in: 0.0         # of a million prompt tokens
      price_out: 0.0        # of a million reply tokens
    detector: none
    ask_people: true
    answer_timeout: 60.0    # seconds to wait for a person
    site: ""                # with AMCL, name the site whose map it runs on
    picture_megabytes: 500.0
    locked_door_hours: 48.0
    meaning_model: Xenova/all-MiniLM-L6-v2  # used if the meaning extra is installed
    traces: ~/.evolife/traces
