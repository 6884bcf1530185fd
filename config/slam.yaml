# slam_toolbox for the robot in Gazebo. What is not named here has its own default.
/**/slam_toolbox:
  ros__parameters:
    base_frame: base_link
    scan_topic: scan                # with no leading slash, both follow the namespace
    map_name: map
    max_laser_range: 12.0
    map_update_interval: 1.0        # Nav2 refuses a goal beyond the map's edge
    minimum_travel_distance: 0.25
    minimum_travel_heading: 0.25
