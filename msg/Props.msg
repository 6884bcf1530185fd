# Simulator only: what an operator can change.
string[] open_doors  # by their rooms' names
string[] shut_doors
string[] objects
