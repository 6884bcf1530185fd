"""Our nodes, the embedded simulator and Nav2."""

from launch.actions import DeclareLaunchArgument

from evolife_ros.graph import SIMULATOR
from evolife_ros.launching import flag, node, parameters, text
from evolife_ros.launching_sim import SIMULATED, describe_simulation
from launch import LaunchContext, LaunchDescription


def simulator(context: LaunchContext) -> list[object]:
    settings = {"world": text("world"), "speed": float(context.launch_configurations["speed"])}
    settings |= {
        "use_sim_time": False,
        "furniture": text("furniture"),
        "conditions": text("conditions"),
        "person": flag(context, "person"),
    }
    # Its camera is sharper for a model, so it must know of one.
    return [node(context, SIMULATOR, *parameters(context, SIMULATED), settings, respawn=False)]


def generate_launch_description() -> LaunchDescription:
    conditions = DeclareLaunchArgument(
        "conditions", default_value="clean", description="clean, field or a file"
    )
    return LaunchDescription([conditions, describe_simulation(simulator)])
