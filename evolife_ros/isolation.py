"""The environment that keeps a simulated robot's ROS graph on this computer."""

from collections.abc import MutableMapping

# Each of these lets DDS find peers elsewhere, whatever the discovery range.
UNSET = (
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "ROS2_EASY_MODE",
    "ROS_STATIC_PEERS",
    "ROS_LOCALHOST_ONLY",  # deprecated, but it overrides the range
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_ENVIRONMENT_FILE",
    "FASTDDS_BUILTIN_TRANSPORTS",
)
SET = {
    "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",  # the others have routers and files of their own
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "SKIP_DEFAULT_XML_FILE": "1",  # Fast DDS would read a profile from the working directory
}


def isolate(environment: MutableMapping[str, str]) -> None:
    for name in UNSET:
        environment.pop(name, None)
    environment.update(SET)
