"""What the two simulated robots' launch files share."""

from collections.abc import Callable
from pathlib import Path

from launch.actions import DeclareLaunchArgument, SetEnvironmentVariable, UnsetEnvironmentVariable
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from evolife_ros import graph, isolation
from evolife_ros.launching import describe, flag, remappings, shared

DEBIANS = "/usr/share/sweethome3d/furniture"
NAV2_SERVERS = {  # in the order in which they become active
    "controller_server": "nav2_controller",
    "planner_server": "nav2_planner",
    "behavior_server": "nav2_behaviors",
    "bt_navigator": "nav2_bt_navigator",
}
SIMULATED: dict[str, object] = {"detector": "labels"}
SIMULATED_TIME = {"use_sim_time": True}


def describe_simulation(robot: Callable[[LaunchContext], list[object]]) -> LaunchDescription:
    def beside(context: LaunchContext) -> list[object]:
        return [*robot(context), *(_nav2(context) if flag(context, "nav2") else [])]

    # A file of its own keeps simulated buildings out of a real robot's memory.
    defaults = {"memory": "~/.evolife/sim.db", "use_sim_time": "true"}
    return LaunchDescription(
        [
            # A real robot on the same network would obey this one's cmd_vel.
            *(UnsetEnvironmentVariable(name) for name in isolation.UNSET),
            *(SetEnvironmentVariable(name, value) for name, value in isolation.SET.items()),
            DeclareLaunchArgument("world", default_value=shared("maps", "office.yaml")),
            DeclareLaunchArgument("speed", default_value="1.0", description="Against real time"),
            DeclareLaunchArgument("nav2", default_value="true", description="Start Nav2 too"),
            DeclareLaunchArgument("nav2_params", default_value=shared("config", "nav2.yaml")),
            DeclareLaunchArgument(
                "furniture",
                default_value=DEBIANS if Path(DEBIANS).is_dir() else "",
                description="A folder of .sh3f",
            ),
            DeclareLaunchArgument(
                "person", default_value="true", description="It answers questions"
            ),
            describe(defaults, SIMULATED, beside),
        ]
    )


def _nav2(context: LaunchContext) -> list[Node]:
    # Each costmap has a namespace of its own, so a relative name would not find these.
    namespace = f"/{context.launch_configurations['namespace'].strip('/')}".rstrip("/")
    inputs = [(f"/{topic}", f"{namespace}/{topic}") for topic in ("scan", *graph.FILTERS.values())]
    servers = [
        Node(
            package=package,
            executable=name,
            parameters=[LaunchConfiguration("nav2_params"), SIMULATED_TIME],
            remappings=[*remappings(context), *inputs],
            output="screen",
        )
        for name, package in NAV2_SERVERS.items()
    ]
    manager = Node(
        package="nav2_lifecycle_manager",
        executable="lifecycle_manager",
        name="lifecycle_manager_navigation",
        parameters=[{"autostart": True, "node_names": list(NAV2_SERVERS), **SIMULATED_TIME}],
        output="screen",
    )
    return [*servers, manager]
