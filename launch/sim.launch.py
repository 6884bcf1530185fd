"""The six nodes, the embedded simulator and Nav2."""

from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.substitutions import FindPackageShare

from evolife_ros.graph import SIMULATOR
from evolife_ros.launching import node, shared, stack, text
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    nav2 = PathJoinSubstitution(
        [FindPackageShare("nav2_bringup"), "launch", "navigation_launch.py"]
    )
    # A file of its own keeps simulated buildings out of a real robot's memory.
    defaults = {"planner": "builtin", "memory": "~/.evolife/sim.db"}
    return LaunchDescription(
        [
            DeclareLaunchArgument("world", default_value=shared("maps", "office.yaml")),
            DeclareLaunchArgument("nav2", default_value="true", description="Start Nav2 too"),
            node(SIMULATOR, {"world": text("world")}),
            *stack(defaults, fixed={"use_sim_time": True, "detector": "labels"}),
            IncludeLaunchDescription(
                nav2,
                launch_arguments={"use_sim_time": "true"}.items(),
                condition=IfCondition(LaunchConfiguration("nav2")),
            ),
        ]
    )
