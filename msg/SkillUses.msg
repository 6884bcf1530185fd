# How the runs of one card have ended.
string name
uint32 done
uint32 handed_back
uint32 failed
