"""The six nodes, beside your own Nav2 and SLAM or AMCL."""

from evolife_ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe()
