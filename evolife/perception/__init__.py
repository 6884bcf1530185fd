"""RGB-D frames to objects, signs and the floor that was seen."""
