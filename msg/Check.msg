# What fresh depth says about an object.
string verdict  # present, gone, mistaken, hidden, walled_off or out_of_view
View view
