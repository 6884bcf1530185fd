"""What the launch files share."""

from collections.abc import Callable

from launch.actions import DeclareLaunchArgument, GroupAction, OpaqueFunction
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.substitutions import LaunchConfiguration, PathJoinSubstitution
from launch_ros.actions import Node, PushRosNamespace
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.substitutions import FindPackageShare

from evolife_ros.graph import CONSOLE, EXECUTABLE, NODES, PACKAGE, RESPAWN_DELAY

ALL = (*NODES, CONSOLE)
SETTINGS = {  # an argument that is left empty leaves the parameter file's value
    "planner": ("planner.name", "builtin or llm; llm if a model is given"),
    "model": ("planner.model", "The model's name at the endpoint"),
    "base_url": ("planner.base_url", "An OpenAI-compatible endpoint"),
    "memory": ("memory", "The memory file"),
    "detector": ("detector", "none, or owl with the vision extra"),
    "console_host": ("console.host", "0.0.0.0 lets a phone on the network reach the console"),
}
OTHERS = {
    "namespace": ("", "The robot's namespace, which holds its tf topics too"),
    "use_sim_time": ("false", "Take the time from /clock"),
    "remap": ("", "Rules such as 'spin:=my/spin map:=my/map'"),
    "nodes": (" ".join(ALL), "Those to start on this computer"),
    "rviz": ("false", "Start RViz too"),
}


def shared(*path: str) -> PathJoinSubstitution:
    return PathJoinSubstitution([FindPackageShare(PACKAGE), *path])


def text(argument: str) -> ParameterValue:
    return ParameterValue(LaunchConfiguration(argument), value_type=str)


def node(context: LaunchContext, name: str, *parameters: object, respawn: bool = True) -> Node:
    return Node(
        package=PACKAGE,
        executable=EXECUTABLE,
        exec_name=name,
        arguments=[name],
        parameters=list(parameters),
        remappings=remappings(context),
        output="screen",
        respawn=respawn,
        respawn_delay=RESPAWN_DELAY,
    )


def describe(
    defaults: dict[str, str] | None = None,
    fixed: dict[str, object] | None = None,
    beside: Callable[[LaunchContext], list[object]] = lambda _: [],
) -> LaunchDescription:
    """The nodes and their arguments. `fixed` overrides the parameter file."""
    declared = {name: ("", about) for name, (_, about) in SETTINGS.items()} | OTHERS
    arguments = [
        DeclareLaunchArgument(
            name, default_value=(defaults or {}).get(name, value), description=about
        )
        for name, (value, about) in declared.items()
    ]
    file = DeclareLaunchArgument(
        "params", default_value=shared("config", "evolife.yaml"), description="A parameter file"
    )

    def start(context: LaunchContext) -> list[object]:
        namespace = PushRosNamespace(LaunchConfiguration("namespace"))
        return [GroupAction([namespace, *_stack(context, fixed or {}), *beside(context)])]

    return LaunchDescription([*arguments, file, OpaqueFunction(function=start)])


def parameters(context: LaunchContext, fixed: dict[str, object]) -> list[object]:
    given = context.launch_configurations
    chosen = {"planner.name": "llm"} if given["model"] else {}
    chosen |= {parameter: text(name) for name, (parameter, _) in SETTINGS.items() if given[name]}
    clock = {"use_sim_time": flag(context, "use_sim_time")}
    return [LaunchConfiguration("params"), {**fixed, **chosen, **clock}]


def _stack(context: LaunchContext, fixed: dict[str, object]) -> list[Node]:
    names = context.launch_configurations["nodes"].replace(",", " ").split()
    if unknown := set(names) - set(ALL):
        raise ValueError(f"nodes: {', '.join(unknown)} is not among {', '.join(ALL)}.")
    nodes = [node(context, name, *parameters(context, fixed)) for name in names]
    clock = {"use_sim_time": flag(context, "use_sim_time")}
    rviz = Node(
        package="rviz2",
        executable="rviz2",
        arguments=["-d", shared("config", "evolife.rviz")],
        parameters=[clock],
        remappings=remappings(context),
    )
    return [*nodes, rviz] if flag(context, "rviz") else nodes


def flag(context: LaunchContext, name: str) -> bool:
    value = context.launch_configurations[name].lower()
    if value not in ("true", "false", "1", "0"):
        raise ValueError(f"{name} must be true or false.")
    return value in ("true", "1")


def remappings(context: LaunchContext) -> list[tuple[str, str]]:
    rules = [rule.split(":=") for rule in context.launch_configurations["remap"].split()]
    if any(len(rule) != 2 or not all(rule) for rule in rules):
        raise ValueError("remap takes rules such as 'spin:=my/spin', with spaces between them.")
    # The first rule that fits is used. TF goes into the namespace, as it does in Nav2.
    return [*((old, new) for old, new in rules), ("/tf", "tf"), ("/tf_static", "tf_static")]
