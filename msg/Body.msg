# The space that an object was seen to fill, in the map frame.
geometry_msgs/Polygon outline  # convex, from above
float64 bottom
float64 top
geometry_msgs/Point spot       # a point seen on its surface
geometry_msgs/Pose seen_from
float64 error 0.1              # metres by which it may be misplaced
float64 margin 0.25            # metres of its surroundings that the outline may take in
