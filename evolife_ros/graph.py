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
KEEP_OUT_MASK = "keepout_filter_mask"
KEEP_OUT_INFO = "keepout_costmap_filter_info"
KEYFRAMES = "perception/keyframes"
REMEMBERED_MAP = "memory/map"
BARRIERS = "memory/barriers"
GLASS = "memory/glass"
QUESTION = "help/question"
ANSWER = "help/answer"
VEIL = "memory/veil"
TASK = "planner/task"
CANCEL_TASK = f"{TASK}/_action/cancel_goal"
