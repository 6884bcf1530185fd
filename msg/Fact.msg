# What someone said. The last three fields are memory's to fill in.
string subject
string relation  # in, on or near; name; or any attribute, such as colour
string value
uint32 thing_id  # the object that it is about, or 0
uint32 id
float64 told_at  # Unix time
float64 certainty
