# What the camera saw, every 0.5 m and every turn of half its field of view.
Frame frame                  # thinned to about 160 columns
Sighting[] sightings
nav_msgs/OccupancyGrid seen  # floor seen to be free, and obstacles from depth
sensor_msgs/CompressedImage picture  # empty if none may be kept
Embedding embedding
