string question
string answer
