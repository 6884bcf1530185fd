string name
geometry_msgs/Polygon outline  # in today's map frame
string kind                    # keep_out or private
