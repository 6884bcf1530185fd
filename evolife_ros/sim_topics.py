"""The simulated robot's topics."""

import array
from itertools import count
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from evolife.config import TopicsConfig
from evolife.geometry import Pose
from evolife.mapping.grid import Grid
from evolife.sim import optics
from evolife.sim.driver import PERIOD
from evolife.sim.simulator import Simulator
from evolife_ros import graph
from evolife_ros.convert import grid_message, image_message, pose_message, stamp_at, stamped
from evolife_ros.msg import Labels
from evolife_ros.node import LATCHED, Node

CAMERA_EVERY, MAP_EVERY = 3, 10  # steps
CAMERA_FRAME, LIDAR_FRAME = "camera_optical_frame", "laser"
KINDS = {
    "color": Image,
    "depth": Image,
    "camera_info": CameraInfo,
    "labels": Labels,
    "scan": LaserScan,
    "map": OccupancyGrid,
    "odom": Odometry,
}


def mounts(simulator: Simulator) -> list[TransformStamped]:
    lidar = np.eye(4)
    lidar[2, 3] = optics.LIDAR_HEIGHT - simulator.conditions.base_height
    frames = {"base_footprint": np.eye(4), LIDAR_FRAME: lidar, CAMERA_FRAME: simulator.mount}
    return [stamped("base_link", child, matrix, Time()) for child, matrix in frames.items()]


def labels_message(simulator: Simulator) -> Labels:
    detections, camera = simulator.labels(), simulator.camera
    masks = np.zeros((camera.rows, camera.columns), np.uint16)
    for number, detection in enumerate(detections, 1):
        masks[detection.mask] = number
    labels, texts = [d.label for d in detections], [d.text for d in detections]
    return Labels(masks=image_message(masks), labels=labels, texts=texts)


def scan_message(simulator: Simulator) -> LaserScan:
    first, second, *_, last = optics.LIDAR_ANGLES.tolist()
    return LaserScan(
        angle_min=first,
        angle_max=last,
        angle_increment=second - first,
        scan_time=PERIOD,
        range_min=0.05,
        range_max=optics.LIDAR_RANGE,
        ranges=array.array("f", simulator.ranges().astype(np.float32).tobytes()),
    )


def camera_messages(simulator: Simulator) -> dict[str, Any]:
    frame, lens = simulator.frame(), simulator.camera.lens
    k = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    height, width = frame.depth.shape
    info = CameraInfo(width=width, height=height, distortion_model="plumb_bob")
    info.d, info.k, info.r = [0.0] * 5, k.ravel(), np.eye(3).ravel()
    info.p = np.column_stack([k, np.zeros(3)]).ravel()
    depth = image_message(np.rint(frame.depth * 1000).astype(np.uint16))
    return {"camera_info": info, "color": image_message(frame.rgb), "depth": depth}


class SimTopics:
    def __init__(self, node: Node, simulator: Simulator) -> None:
        self._simulator, self._steps = simulator, count()
        topics = TopicsConfig().model_dump() | {"labels": graph.LABELS, "odom": "odom"}
        self._publishers = {
            name: node.create_publisher(kind, topics[name], LATCHED if name == "map" else 5)
            for name, kind in KINDS.items()
        }
        self._clock = node.create_publisher(Clock, "/clock", 1)
        self._tf = TransformBroadcaster(node)
        self._static_tf = StaticTransformBroadcaster(node)
        self._static_tf.sendTransform(mounts(simulator))
        self.silenced: list[str] = []
        self._last_pose = Pose()
        self._last_map: Grid | None = None

    def publish(self) -> None:
        stamp, step = stamp_at(self._simulator.time), next(self._steps)
        self._clock.publish(Clock(clock=stamp))
        self._publish_odometry(stamp)
        self._send("scan", scan_message(self._simulator), LIDAR_FRAME, stamp)
        if step % MAP_EVERY == 0 and self._simulator.map() is not self._last_map:
            self._last_map = self._simulator.map()
            self._send("map", grid_message(self._last_map), "map", stamp)
        if step % CAMERA_EVERY == 0:
            labels = {"labels": labels_message(self._simulator)}
            early = stamp_at(max(self._simulator.time - self._simulator.conditions.lag_seconds, 0))
            for source, message in (labels | camera_messages(self._simulator)).items():
                self._send(source, message, CAMERA_FRAME, early)

    def _send(self, source: str, message: Any, frame: str, stamp: Time) -> None:
        message.header.frame_id, message.header.stamp = frame, stamp
        if source not in self.silenced:
            self._publishers[source].publish(message)

    def _publish_odometry(self, stamp: Time) -> None:
        odom = self._simulator.odom()
        pose = odom.inverse() @ self._simulator.pose()
        if "tf" not in self.silenced:
            links = (("map", "odom", odom.matrix), ("odom", "base_link", pose.matrix))
            self._tf.sendTransform([stamped(*link, stamp) for link in links])
        moved, self._last_pose = self._last_pose.inverse() @ pose, pose
        odometry = Odometry(child_frame_id="base_link")
        odometry.pose.pose = pose_message(pose)
        twist = odometry.twist.twist
        twist.linear.x, twist.angular.z = moved.x / PERIOD, moved.yaw / PERIOD
        self._send("odom", odometry, "odom", stamp)
