# A remembered object, in today's map frame.
uint32 id
string label
Body body
float64 seen_at  # Unix time
float64 certainty  # that it is still there, from 0 to 1
string where       # as in "on desk, in Study"
float64 confidence  # that it is what its label says, by the votes of its sightings
