# A remembered view, in today's map frame.
uint32 id
string caption
string[] objects
geometry_msgs/Pose pose
float64 seen_at  # Unix time
float64 certainty
string where
float64 likeness  # the cosine to the embedding of the query, if that is what found it
