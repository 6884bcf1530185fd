# The space that an object was seen to fill, in the map frame.
geometry_msgs/Polygon outline  # convex, from above
float64 bottom
float64 top
geometry_msgs/Point spot       # a point seen on its surface
geometry_msgs/Pose seen_from
