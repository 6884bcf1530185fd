# One tool call and what came of it.
uint32 number
string tool
string arguments  # JSON
string reason
string status
string text
string skill  # the card that made the call, if one did
