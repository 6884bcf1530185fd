# What a fresh view says about an object.
string verdict  # present, unconfirmed, gone, mistaken, hidden, walled_off or out_of_view
View view
