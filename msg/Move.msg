# How a motion ended.
string status  # ok, blocked, unreachable, cancelled or out_of_distance
geometry_msgs/Pose pose
float64 driven  # metres
geometry_msgs/Pose[] barriers  # what blocked it, if that is known; x runs through it
bool person  # someone stands in the way
