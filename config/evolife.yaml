# Parameters for all nodes, at their defaults. Copy this file and pass it as params:=FILE.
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
      keep_out: keepout_filter_mask      # your own mask for Nav2, if you have one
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
      tokens: 1000000
      cost: 2.0             # at the planner's prices
    planner:
      name: builtin         # or llm, with the next two
      model: ""
      base_url: ""
      timeout: 120.0        # seconds to wait for one reply from the model
      price_in: 0.0         # of a million prompt tokens
      price_out: 0.0        # of a million reply tokens
      replies: auto         # or tools or json, in place of the probe's choice
      pictures: 4           # the most in a request; 0 sends none
      reply_tokens: 4096    # the longest reply, with thinking
    detector: none          # or owl, with the vision extra
    vision:
      detector: google/owlvit-base-patch32
      embedder: google/siglip-base-patch16-224
    speech:
      enabled: false        # needs the speech extra
      name: robot           # a spoken task starts with it; "" takes none
      voice: en_US-ljspeech-medium
      recogniser: openai/whisper-base
      language: en
      microphone: ""        # part of its name, or "" for the default
      speaker: ""
    console:
      host: 127.0.0.1       # 0.0.0.0 lets a phone on the network in
      port: 8642
      names: ""             # more host names that browsers may use, with commas
      links: ~/.evolife/consoles
    tools: ""               # a Python file with a list TOOLS of your own
    ask_people: true
    answer_timeout: 60.0    # seconds to wait for a person
    memory: ~/.evolife/memory.db
    site: ""                # with AMCL, name the site whose map it runs on
    picture_megabytes: 500.0
    locked_door_hours: 48.0
    meaning_model: Xenova/all-MiniLM-L6-v2  # used if the meaning extra is installed
    traces: ~/.evolife/traces
    trace_megabytes: 2000.0
