# One object in one frame.
string label
string text  # what a sign reads
Box box
Body body
