string text         # empty for the newest
string store "all"  # or places, objects, facts, scenes or events
string room         # the name of a place
float64 since       # Unix time
uint32 limit 10     # from each store
Embedding like      # finds scenes by their pictures; optional
