"""The nodes, for the launch files and for `make demo` alike, and the names that join them."""

PACKAGE = "evolife_ros"
EXECUTABLE = "node"  # takes a node's name as its argument

NODES = ("perception", "waypoints", "motion", "help", "memory", "planner")
CONSOLE = "console"
SIMULATOR = "sim"
TWIN = "twin"  # takes the simulator's name, and does for Gazebo what it cannot
RESPAWN_DELAY = 2.0  # seconds, by when the others know a node to be quiet

LABELS = "camera/labels"
PULSE = "pulse"
HALT = "halt"
HALTED = "halted"
KEEP_OUT_MASK = "memory/keep_out_mask"  # grown by the robot's radius, for Nav2's planner
KEEP_OUT_INFO = "memory/keep_out_info"
ZONE_MASK = "memory/zone_mask"  # as drawn, for whatever checks the robot's footprint itself
ZONE_INFO = "memory/zone_info"
FILTERS = {KEEP_OUT_MASK: KEEP_OUT_INFO, ZONE_MASK: ZONE_INFO}
KEYFRAMES = "perception/keyframes"
REMEMBERED_MAP = "memory/map"
REMEMBERED_FLOOR = "memory/floor"
BARRIERS = "memory/barriers"
GLASS = "memory/glass"
QUESTION = "help/question"
ANSWER = "help/answer"
VEIL = "memory/veil"
TASK = "planner/task"
CANCEL_TASK = f"{TASK}/_action/cancel_goal"
