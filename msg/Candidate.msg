# A reachable place to drive to next.
geometry_msgs/Polygon route
float64 unseen  # square metres that the camera has yet to see from there
bool doorway
