# What one depth frame says. Each grid is -1 where it says nothing.
nav_msgs/OccupancyGrid looked     # 0, or 40 for something as tall as a wall
nav_msgs/OccupancyGrid floor      # 0 for floor, 100 for a drop, and 50 in plain view with no depth
nav_msgs/OccupancyGrid obstacles  # the mean height of what the lidar misses, in steps of 0.02 m
nav_msgs/OccupancyGrid overhangs  # centimetres from a return of the lidar, as from a leg to the body
