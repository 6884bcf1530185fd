# Nav2 for the simulated robot. What is not named here has Nav2's own default.
# The launch files move /scan and the two /memory topics into the robot's namespace.
/**/bt_navigator:
  ros__parameters:
    navigators: [navigate_to_pose]
    navigate_to_pose:
      plugin: nav2_bt_navigator::NavigateToPoseNavigator
    default_server_timeout: 1000    # milliseconds; a busy laptop misses the usual 20
    wait_for_service_timeout: 10000
    error_code_names: [compute_path_error_code, follow_path_error_code]

/**/planner_server:
  ros__parameters:
    expected_planner_frequency: 1.0
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_navfn_planner::NavfnPlanner
      tolerance: 0.5
      allow_unknown: true           # a leg may cross floor that only memory has seen

/**/controller_server:
  ros__parameters:
    controller_frequency: 10.0      # as fast as the lidar
    failure_tolerance: 0.3
    controller_plugins: [FollowPath]
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.5
      lookahead_dist: 0.4
      rotate_to_heading_angular_vel: 1.2
      max_allowed_time_to_collision_up_to_carrot: 0.5
      inflation_cost_scaling_factor: 5.0

/**/behavior_server:
  ros__parameters:
    behavior_plugins: [spin, backup, drive_on_heading, wait]    # EvoLife calls the first three
    spin: {plugin: "nav2_behaviors::Spin"}
    backup: {plugin: "nav2_behaviors::BackUp"}
    drive_on_heading: {plugin: "nav2_behaviors::DriveOnHeading"}
    wait: {plugin: "nav2_behaviors::Wait"}
    simulate_ahead_time: 1.0
    transform_tolerance: 0.3

/**/local_costmap:
  ros__parameters:
    global_frame: odom
    rolling_window: true
    width: 3
    height: 3
    resolution: 0.05
    robot_radius: 0.18
    publish_frequency: 5.0          # the behaviours check for collisions on the published copy
    always_send_full_costmap: true
    plugins: [obstacles, inflation]
    filters: [evolife_keepout]
    obstacles:
      plugin: nav2_costmap_2d::ObstacleLayer
      observation_sources: lidar
      lidar: {topic: /scan, data_type: LaserScan, clearing: true, max_obstacle_height: 2.0}
    inflation:
      plugin: nav2_costmap_2d::InflationLayer
      inflation_radius: 0.55
      cost_scaling_factor: 5.0
    evolife_keepout:
      plugin: nav2_costmap_2d::KeepoutFilter
      filter_info_topic: /memory/zone_info        # as drawn: the controller checks the footprint

/**/global_costmap:
  ros__parameters:
    update_frequency: 2.0
    always_send_full_costmap: true
    resolution: 0.05
    robot_radius: 0.18
    track_unknown_space: true
    plugins: [slam, obstacles, inflation]
    filters: [evolife_keepout]
    slam:
      plugin: nav2_costmap_2d::StaticLayer
    obstacles:
      plugin: nav2_costmap_2d::ObstacleLayer
      observation_sources: lidar
      lidar: {topic: /scan, data_type: LaserScan, clearing: true, max_obstacle_height: 2.0}
    inflation:
      plugin: nav2_costmap_2d::InflationLayer
      inflation_radius: 0.55
      cost_scaling_factor: 5.0
    evolife_keepout:
      plugin: nav2_costmap_2d::KeepoutFilter
      filter_info_topic: /memory/keep_out_info    # grown: the planner checks only the centre
