# How a task ended.
string status  # success, gave_up, cancelled, out_of_decisions, out_of_distance, out_of_time, ...
string summary
uint32 decisions
uint32 calls  # of tools, those inside skills included
uint32 questions
float64 driven  # metres
uint32 tokens
float64 cost
string trace    # a folder on the planner's computer
