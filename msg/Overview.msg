nav_msgs/OccupancyGrid grid
nav_msgs/OccupancyGrid looked  # 0 where the camera has looked
geometry_msgs/Polygon trail
geometry_msgs/Polygon route  # the latest that was planned
geometry_msgs/Pose pose
