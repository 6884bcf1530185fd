# Something that happened. The last two fields are memory's to fill in.
string kind     # task, action, dialogue, told, correction, missing, blocked, cleared or glass
string subject  # the place or thing that it is about
string detail   # a task's text, a tool, a question or a relation
string outcome  # a status, an answer or a value
geometry_msgs/Pose pose
uint32 thing_id
uint32 id
float64 at      # Unix time
