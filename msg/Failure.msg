# Why a request could not be served. Both fields are empty when it was.
string status
string message
