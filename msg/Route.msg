geometry_msgs/Polygon points
geometry_msgs/Pose leg  # the next goal for Nav2
bool last_leg
bool blocked            # the points end in front of something that is in the way
