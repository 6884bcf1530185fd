"""The six nodes, the embedded simulator and Nav2."""

from evolife_ros.graph import SIMULATOR
from evolife_ros.launching import node, text
from evolife_ros.launching_sim import describe_simulation
from launch import LaunchContext, LaunchDescription


def simulator(context: LaunchContext) -> list[object]:
    settings = {"world": text("world"), "speed": float(context.launch_configurations["speed"])}
    return [node(context, SIMULATOR, settings, respawn=False)]


def generate_launch_description() -> LaunchDescription:
    return describe_simulation(simulator)
