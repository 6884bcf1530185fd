# A node's sign of life: five a second while it runs a goal, and otherwise one.
string node
string instance  # changes when the node is started again
bool busy
string trouble   # empty if all is well
