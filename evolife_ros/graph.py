"""The nodes, for the launch files and for `make demo` alike, and the names that join them."""

PACKAGE = "evolife_ros"
EXECUTABLE = "node"  # takes a node's name as its argument

NODES = ("perception", "waypoints", "motion", "help", "memory", "planner")
SIMULATOR = "sim"

COLOUR = "camera/color/image_raw"
CAMERA_INFO = "camera/color/camera_info"
DEPTH = "camera/depth/image_raw"
LABELS = "camera/labels"
SCAN = "scan"
MAP = "map"

KEYFRAMES = "perception/keyframes"
REMEMBERED_MAP = "memory/map"
BARRIERS = "memory/barriers"
QUESTION = "help/question"
ANSWER = "help/answer"
TASK = "planner/task"
