# One RGB-D capture, placed in the map frame at its own stamp.
float64 stamp                   # seconds on the robot clock
sensor_msgs/Image rgb
sensor_msgs/Image depth         # metres, 0 where invalid
Lens lens
geometry_msgs/Transform camera  # optical frame to map
geometry_msgs/Pose pose         # of the robot
