# Pinhole intrinsics, in pixels.
float64 fx
float64 fy
float64 cx
float64 cy
