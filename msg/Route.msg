geometry_msgs/Polygon points
geometry_msgs/Pose leg         # the next goal for Nav2
bool last_leg
geometry_msgs/Pose[] barriers  # what the points end in front of, if anything; x runs through it
string pause  # why they end early, if they do: look, at the floor, or wait, for a person
bool disputed  # SLAM's map, and so Nav2, has an obstacle on the leg that has gone
bool brink     # the leg is near a drop, and so short enough to be driven straight
