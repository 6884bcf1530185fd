# One version of the skill library. Number 0 is the empty one.
uint32 number
float64 at  # Unix time
string note
string cards  # the library, as JSON
