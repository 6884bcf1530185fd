"""A stand-in for ros_gz_bridge, for the messages that our worlds use. It reads the same file.

It runs on Gazebo's Python, with the ROS wheels behind that environment's own packages.
"""

import array
import importlib
import sys
import threading
from pathlib import Path
from typing import Any

import rclpy
import yaml
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from gz.transport14 import Node as GazeboNode
from rclpy.node import Node

RGB_INT8 = 3


def copy(source: Any, target: Any, *fields: str) -> None:
    for field in fields:
        setattr(target, field, getattr(source, field))


def frame_of(message: Any, key: str = "frame_id") -> str:
    return next(entry.value[0] for entry in message.header.data if entry.key == key)


def header(source: Any, target: Any) -> None:
    target.header.stamp = Time(sec=source.header.stamp.sec, nanosec=source.header.stamp.nsec)
    target.header.frame_id = frame_of(source)


def clock(source: Any, target: Any) -> None:
    target.clock = Time(sec=source.sim.sec, nanosec=source.sim.nsec)


def transforms(source: Any, target: Any) -> None:
    for pose in source.pose:
        one = TransformStamped(child_frame_id=frame_of(pose, "child_frame_id"))
        header(pose, one)
        copy(pose.position, one.transform.translation, *"xyz")
        copy(pose.orientation, one.transform.rotation, *"xyzw")
        target.transforms.append(one)


def odometry(source: Any, target: Any) -> None:
    header(source, target)
    target.child_frame_id = frame_of(source, "child_frame_id")
    copy(source.pose.position, target.pose.pose.position, *"xyz")
    copy(source.pose.orientation, target.pose.pose.orientation, *"xyzw")
    twist(source.twist, target.twist.twist)


def scan(source: Any, target: Any) -> None:
    header(source, target)
    copy(source, target, "angle_min", "angle_max", "range_min", "range_max")
    target.angle_increment, target.ranges = source.angle_step, array.array("f", source.ranges)


def image(source: Any, target: Any) -> None:
    header(source, target)
    copy(source, target, "width", "height", "step")
    target.encoding = "rgb8" if source.pixel_format_type == RGB_INT8 else "32FC1"
    target.data = array.array("B", source.data)


def camera_info(source: Any, target: Any) -> None:
    header(source, target)
    copy(source, target, "width", "height")
    target.k, target.p = list(source.intrinsics.k), list(source.projection.p)


def twist(source: Any, target: Any) -> None:
    copy(source.linear, target.linear, *"xyz")
    copy(source.angular, target.angular, *"xyz")


def double(source: Any, target: Any) -> None:
    target.data = source.data


CONVERTERS = {
    "Clock": ("clock", clock),
    "Pose_V": ("pose_v", transforms),
    "Odometry": ("odometry", odometry),
    "LaserScan": ("laserscan", scan),
    "Image": ("image", image),
    "CameraInfo": ("camera_info", camera_info),
    "Twist": ("twist", twist),
    "Double": ("double", double),
}
CLOCK_STEP = 20_000_000  # nanoseconds: every tick wakes every node, and they are in Python


def bridge(ros: Node, gazebo: GazeboNode, entry: dict[str, str]) -> threading.Event:
    """The event is set once there is nothing to wait for from Gazebo."""
    name, flowing = entry["gz_type_name"].rpartition(".")[2], threading.Event()
    module, convert = CONVERTERS[name]
    gazebo_type = getattr(importlib.import_module(f"gz.msgs11.{module}_pb2"), name)
    package, _, kind = entry["ros_type_name"].split("/")
    ros_type = getattr(importlib.import_module(f"{package}.msg"), kind)
    outward = entry["direction"] == "GZ_TO_ROS"

    def forward(source: Any) -> None:
        if name != "Clock" or source.sim.nsec % CLOCK_STEP == 0:
            convert(source, target := (ros_type if outward else gazebo_type)())
            publisher.publish(target)
            flowing.set()

    if outward:
        publisher = ros.create_publisher(ros_type, entry["ros_topic_name"], 10)
        gazebo.subscribe(gazebo_type, entry["gz_topic_name"], forward)
    else:
        publisher = gazebo.advertise(entry["gz_topic_name"], gazebo_type)
        ros.create_subscription(ros_type, entry["ros_topic_name"], forward, 10)
        flowing.set()
    return flowing


def main() -> None:
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    ros, gazebo = Node("bridge"), GazeboNode()
    entries = yaml.safe_load(Path(sys.argv[1]).read_text())
    for flowing in [bridge(ros, gazebo, entry) for entry in entries]:
        flowing.wait()
    ros.get_logger().info("Ready.")
    rclpy.spin(ros)


if __name__ == "__main__":
    main()
