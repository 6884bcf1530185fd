"""The six nodes, the embedded simulator and Nav2."""

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.substitutions import FindPackageShare

from evolife_ros.graph import SIMULATOR
from evolife_ros.launching import describe, node, shared, text
from launch import LaunchContext, LaunchDescription


def simulator_and_nav2(context: LaunchContext) -> list[object]:
    nav2 = PathJoinSubstitution(
        [FindPackageShare("nav2_bringup"), "launch", "navigation_launch.py"]
    )
    return [
        node(context, SIMULATOR, {"world": text("world")}, respawn=False),
        IncludeLaunchDescription(nav2, condition=IfCondition(LaunchConfiguration("nav2"))),
    ]


def generate_launch_description() -> LaunchDescription:
    # A file of its own keeps simulated buildings out of a real robot's memory.
    defaults = {"memory": "~/.evolife/sim.db", "use_sim_time": "true"}
    return LaunchDescription(
        [
            DeclareLaunchArgument("world", default_value=shared("maps", "office.yaml")),
            DeclareLaunchArgument("nav2", default_value="true", description="Start Nav2 too"),
            describe(defaults, {"detector": "labels"}, simulator_and_nav2),
        ]
    )
