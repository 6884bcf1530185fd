"""What the launch files share."""

from launch.actions import DeclareLaunchArgument
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from evolife_ros.graph import EXECUTABLE, NODES, PACKAGE

TEXT_ARGUMENTS = {
    "planner": ("planner.name", "builtin or llm"),
    "model": ("planner.model", "The model's name at the endpoint"),
    "base_url": ("planner.base_url", "An OpenAI-compatible endpoint"),
    "memory": ("memory", "The memory file"),
}


def shared(*path: str) -> PathJoinSubstitution:
    return PathJoinSubstitution([FindPackageShare(PACKAGE), *path])


def text(argument: str) -> ParameterValue:
    return ParameterValue(LaunchConfiguration(argument), value_type=str)


def node(name: str, *parameters: object) -> Node:
    return Node(
        package=PACKAGE,
        executable=EXECUTABLE,
        name=name,
        exec_name=name,
        arguments=[name],
        parameters=list(parameters),
        output="screen",
    )


def stack(defaults: dict[str, str], fixed: dict[str, object]) -> list[object]:
    """The six nodes and their launch arguments. `fixed` overrides the parameter file."""
    arguments = [
        DeclareLaunchArgument(name, default_value=defaults.get(name, ""), description=description)
        for name, (_, description) in TEXT_ARGUMENTS.items()
    ]
    file = DeclareLaunchArgument(
        "params", default_value=shared("config", "evolife.yaml"), description="A parameter file"
    )
    chosen = {parameter: text(name) for name, (parameter, _) in TEXT_ARGUMENTS.items()}
    nodes = [node(name, LaunchConfiguration("params"), {**chosen, **fixed}) for name in NODES]
    return [*arguments, file, *nodes]
