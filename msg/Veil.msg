# What perception must black out of its pictures.
geometry_msgs/Polygon[] outlines  # of the private zones
bool everything                   # there are some, and the robot cannot tell where
