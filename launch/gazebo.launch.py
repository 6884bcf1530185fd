"""The six nodes, Gazebo Harmonic, ros_gz_bridge, slam_toolbox and Nav2."""

import os
import subprocess
import tempfile
from pathlib import Path

from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node, SetRemap
from launch_ros.substitutions import FindPackageShare

from evolife_ros.graph import TWIN
from evolife_ros.launching import flag, node, remappings, shared, text
from evolife_ros.launching_sim import SIMULATED_TIME, describe_simulation
from launch import LaunchContext, LaunchDescription


def robot(context: LaunchContext) -> list[object]:
    given, scratch = context.launch_configurations, tempfile.TemporaryDirectory(prefix="evolife-")
    folder = Path(scratch.name)
    # A command, because ros2 runs on the system's Python, which lacks our pip dependencies.
    export = ["evolife", "sdf", "--speed", given["speed"], "--", given["world"], scratch.name]
    subprocess.run(export, check=True)
    apart = {"GZ_IP": "127.0.0.1", "GZ_PARTITION": os.environ.get("GZ_PARTITION", folder.name)}
    window = [] if flag(context, "gui") else ["-s", "--headless-rendering"]
    slam = IncludeLaunchDescription(
        PathJoinSubstitution(
            [FindPackageShare("slam_toolbox"), "launch", "online_async_launch.py"]
        ),
        launch_arguments=[("slam_params_file", shared("config", "slam.yaml"))],
    )
    return [
        ExecuteProcess(
            cmd=["gz", "sim", "-r", *window, str(folder / "world.sdf")],
            additional_env=apart,
            output="screen",
            on_exit=Shutdown(),
        ),
        Node(
            package="ros_gz_bridge",
            executable="parameter_bridge",
            parameters=[{"config_file": str(folder / "bridge.yaml")}],
            additional_env=apart,
            output="screen",
        ),
        GroupAction([*(SetRemap(*rule) for rule in remappings(context)), slam]),
        node(
            context,
            TWIN,
            {"world": text("world"), "person": flag(context, "person"), **SIMULATED_TIME},
            respawn=False,
        ),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: scratch.cleanup())),
    ]


def generate_launch_description() -> LaunchDescription:
    gui = DeclareLaunchArgument("gui", default_value="true", description="Open Gazebo's window")
    return LaunchDescription([gui, describe_simulation(robot)])
