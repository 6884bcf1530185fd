# What repeated corrections say of all things that go by one word.
uint32 id
string about
string relation
string value
uint32[] cites      # events
float64 learned_at  # Unix time
float64 certainty
