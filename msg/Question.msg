uint32 id
string text
