uint32 id  # of the question; 0 answers whichever is open
string text
