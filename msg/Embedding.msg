# What a picture shows, or a name means. Only those of one model compare.
string model
float32[] values  # a unit vector, or empty
float64 least     # of a query: the cosine from which a picture matches it
