# What fresh depth says about an object.
string verdict  # present, gone, hidden or out_of_view
View view
