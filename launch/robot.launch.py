"""The six nodes, beside your own Nav2 and SLAM or AMCL."""

from evolife.config import Config
from evolife_ros.launching import stack
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(stack({"planner": "llm", "memory": Config().memory}, fixed={}))
