Place[] places
Thing[] things
bool recognised  # the robot knows which saved site it is in
bool elsewhere   # a site that is not recognised holds a match
float64 now      # Unix time on memory's clock
