# A rectangle of pixels. The right and bottom edges are exclusive.
int32 left
int32 top
int32 right
int32 bottom
