# Parameters for all six nodes, at their defaults. Copy this file and pass it as params:=FILE.
/**:
  ros__parameters:
    robot:
      radius: 0.18          # of the footprint, in metres
      height: 1.2           # anything lower is an obstacle
      map_frame: map
      odom_frame: odom
      base_frame: base_link
    topics:
      color: camera/color/image_raw      # or one that ends in /compressed
      camera_info: camera/color/camera_info
      depth: camera/depth/image_raw      # or one that ends in /compressedDepth
      depth_info: ""        # name it if depth is not aligned with colour
      scan: scan            # "" if there is no lidar
      map: map
      battery: battery_state
    battery:
      low: 0.15             # the share of charge below which it takes no task
      dock: dock            # the saved place that it then drives to
    sensor_timeout: 1.5     # seconds of silence from a sensor or TF that end a move
    node_timeout: 1.0       # the same for the planner and motion nodes; raise it over Wi-Fi
    lost_beyond: 1.5        # metres of AMCL's standard deviation that end a move
    budget:                 # for each task
      decisions: 150
      metres: 300.0
      seconds: 1800.0
    planner:
      name: builtin         # or llm, with the next two
      model: ""
      base_url: ""
      timeout: 120.0        # seconds to wait for one reply from the model
      price_in: 0.0         # of a million prompt tokens
      price_out: 0.0        # of a million reply tokens
    detector: none
    ask_people: true
    answer_timeout: 60.0    # seconds to wait for a person
    memory: ~/.evolife/memory.db
    site: ""                # with AMCL, name the site whose map it runs on
    picture_megabytes: 500.0
    locked_door_hours: 48.0
    meaning_model: Xenova/all-MiniLM-L6-v2  # used if the meaning extra is installed
    traces: ~/.evolife/traces
