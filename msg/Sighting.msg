# One object in one frame.
string label
string text  # what a sign reads
Box box
Body body
float64 confidence 0.95  # the detector's own. 1 is a model's or a person's word
