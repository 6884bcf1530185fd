# docker compose -f docker/compose.yaml up sim      (or gazebo, or robot)
name: evolife

x-simulated: &simulated
  build: {context: .., dockerfile: docker/Dockerfile}
  environment: [OPENAI_API_KEY, ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST]
  volumes: ["simulated:/root/.evolife"]
  stop_grace_period: 20s

services:
  sim:
    <<: *simulated
    profiles: [sim]
    command: ros2 launch evolife_ros sim.launch.py

  gazebo:
    <<: *simulated
    profiles: [gazebo]
    command: ros2 launch evolife_ros gazebo.launch.py gui:=false

  robot:
    profiles: [robot]
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args: {SKIP_KEYS: ros_gz_bridge ros_gz_sim slam_toolbox}
    network_mode: host
    # Not shared memory: the robot's own nodes could not open what root has made.
    environment: [OPENAI_API_KEY, ROS_DOMAIN_ID, FASTDDS_BUILTIN_TRANSPORTS=UDPv4]
    volumes:
      - robot:/root/.evolife
      - ${EVOLIFE_PARAMS:-../config/evolife.yaml}:/robot.yaml:ro
    command: ros2 launch evolife_ros robot.launch.py params:=/robot.yaml
    restart: unless-stopped
    stop_grace_period: 20s

volumes:
  simulated:
  robot:
