"""Writing ROS 2 bags."""

import math

from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from scipy.spatial.transform import Rotation

TYPES = get_typestore(Stores.ROS2_JAZZY)


def message(kind, *fields):
    return TYPES.types[kind.replace("/", "/msg/")](*fields)


def header(time, frame):
    stamp = message("builtin_interfaces/Time", *divmod(round(time * 1e9), 10**9))
    return message("std_msgs/Header", stamp, frame)


def tf(time, parent, child, shift, degrees):
    turn = Rotation.from_euler("xyz", degrees, degrees=True).as_quat()
    parts = message("geometry_msgs/Vector3", *shift), message("geometry_msgs/Quaternion", *turn)
    link = message("geometry_msgs/Transform", *parts)
    stamped = message("geometry_msgs/TransformStamped", header(time, parent), child, link)
    return message("tf2_msgs/TFMessage", [stamped])


def odometry(time, pose):
    return tf(time, "odom", "base_link", (pose.x, pose.y, 0), (0, 0, math.degrees(pose.yaw)))


def write(path, records, storage=StoragePlugin.MCAP):
    with Writer(path, version=8, storage_plugin=storage) as bag:
        topics = {}
        for topic, time, item in sorted(records, key=lambda record: record[1]):
            if topic not in topics:
                topics[topic] = bag.add_connection(topic, item.__msgtype__, typestore=TYPES)
            bag.write(topics[topic], round(time * 1e9), TYPES.serialize_cdr(item, item.__msgtype__))
    return path
