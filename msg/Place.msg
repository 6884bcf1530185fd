# A remembered place, in today's map frame.
uint32 id
string label
string description
geometry_msgs/Pose pose
float64 seen_at  # Unix time
uint32 thing_id  # the object that it names, or 0
Exchange[] dialogue
float64 certainty
