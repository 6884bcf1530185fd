# The simulator's detections for the camera frame with the same stamp.
std_msgs/Header header
sensor_msgs/Image masks  # 0 is background; n is entry n - 1 below, in this frame only
string[] labels
string[] texts
