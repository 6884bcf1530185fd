# One tool call and what came of it.
uint32 number
string tool
string arguments  # JSON
string reason
string status
string text
