# A frame that perception can be asked about by id.
uint32 id
Frame frame
Sighting[] sightings
