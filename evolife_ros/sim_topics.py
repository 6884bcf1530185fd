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
from evolife.sim.camera import Camera
from evolife.sim.driver import PERIOD
from evolife.sim.simulator import Simulator
from evolife_ros import graph
from evolife_ros.convert import grid_message, image_message, pose_message, stamp_at, stamped
from evolife_ros.msg import Labels
from evolife_ros.node import LATCHED, Node

CAMERA_EVERY, MAP_EVERY = 3, 10  # steps
CAMERA_FRAME = "camera_optical_frame"
KINDS = {
    "color": Image,
    "depth": Image,
    "camera_info": CameraInfo,
    "labels": Labels,
    "scan": LaserScan,
    "map": OccupancyGrid,
    "odom": Odometry,
}


def mounts(camera: Camera) -> list[TransformStamped]:
    lidar = np.eye(4)
    lidar[2, 3] = optics.LIDAR_HEIGHT
    frames = {"base_footprint": np.eye(4), "laser": lidar, CAMERA_FRAME: camera.mount}
    return [stamped("base_link", child, matrix, Time()) for child, matrix in frames.items()]


def labels_message(simulator: Simulator) -> Labels:
    detections, camera = simulator.labels(), simulator.camera
    masks = np.zeros((camera.rows, camera.columns), np.uint16)
    for number, detection in enumerate(detections, 1):
        masks[detection.mask] = number
    labels, texts = [d.label for d in detections], [d.text for d in detections]
    return Labels(masks=image_message(masks), labels=labels, texts=texts)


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
        faultless = stamped("map", "odom", np.eye(4), Time())
        self._static_tf.sendTransform([*mounts(simulator.camera), faultless])
        self.silenced: list[str] = []
        self._last_pose = Pose()
        self._last_map: Grid | None = None

    def publish(self) -> None:
        stamp, step = stamp_at(self._simulator.time), next(self._steps)
        self._clock.publish(Clock(clock=stamp))
        self._publish_odometry(stamp)
        self._send("scan", self._scan(), "laser", stamp)
        if step % MAP_EVERY == 0 and self._simulator.map() is not self._last_map:
            self._last_map = self._simulator.map()
            self._send("map", grid_message(self._last_map), "map", stamp)
        if step % CAMERA_EVERY == 0:
            self._publish_camera(stamp)

    def _send(self, source: str, message: Any, frame: str, stamp: Time) -> None:
        message.header.frame_id, message.header.stamp = frame, stamp
        if source not in self.silenced:
            self._publishers[source].publish(message)

    def _publish_odometry(self, stamp: Time) -> None:
        pose = self._simulator.pose()
        if "tf" not in self.silenced:
            self._tf.sendTransform(stamped("odom", "base_link", pose.matrix, stamp))
        moved, self._last_pose = self._last_pose.inverse() @ pose, pose
        odometry = Odometry(child_frame_id="base_link")
        odometry.pose.pose = pose_message(pose)
        twist = odometry.twist.twist
        twist.linear.x, twist.angular.z = moved.x / PERIOD, moved.yaw / PERIOD
        self._send("odom", odometry, "odom", stamp)

    def _scan(self) -> LaserScan:
        first, second, *_, last = optics.LIDAR_ANGLES.tolist()
        return LaserScan(
            angle_min=first,
            angle_max=last,
            angle_increment=second - first,
            scan_time=PERIOD,
            range_min=0.05,
            range_max=optics.LIDAR_RANGE,
            ranges=array.array("f", self._simulator.ranges().astype(np.float32).tobytes()),
        )

    def _publish_camera(self, stamp: Time) -> None:
        frame, lens = self._simulator.frame(), self._simulator.camera.lens
        k = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        height, width = frame.depth.shape
        info = CameraInfo(width=width, height=height, distortion_model="plumb_bob")
        info.d, info.k, info.r = [0.0] * 5, k.ravel(), np.eye(3).ravel()
        info.p = np.column_stack([k, np.zeros(3)]).ravel()
        for source, message in {
            "camera_info": info,
            "labels": labels_message(self._simulator),
            "color": image_message(frame.rgb),
            "depth": image_message(np.rint(frame.depth * 1000).astype(np.uint16)),
        }.items():
            self._send(source, message, CAMERA_FRAME, stamp)
