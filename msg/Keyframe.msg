# What the camera saw, every 0.5 m and every turn of half its field of view.
Frame frame                  # thinned to about 160 columns
Sighting[] sightings
Coverage coverage
sensor_msgs/CompressedImage picture  # empty if none may be kept
Embedding embedding
