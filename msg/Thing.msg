# A remembered object, in today's map frame.
uint32 id
string label
Body body
float64 seen_at  # Unix time
