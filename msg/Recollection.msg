float64 now      # Unix time on memory's clock
bool recognised  # the robot knows which saved site it is in
bool elsewhere   # a site that is not recognised holds a match
bool zones_unplaced  # it keeps off all floor where a keep-out zone may lie, since it cannot tell where
string meant     # a saved name that means the same as the query
Place[] places
Thing[] things
Fact[] facts
Rule[] rules
Scene[] scenes
Event[] events
