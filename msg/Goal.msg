# Where to drive, in the map frame.
geometry_msgs/Polygon area   # one point, or the outline of an object
float64 reach                # how near to the area is near enough
geometry_msgs/Polygon sight  # a line of sight to an object: keeps the robot on its side of walls
