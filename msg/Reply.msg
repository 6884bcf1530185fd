# What a client that steers is shown after a call.
string status
string text
string[] captions
sensor_msgs/CompressedImage[] pictures
bool ended  # the task is over
