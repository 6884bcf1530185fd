"""The sensors port, and the `labels` detector, on ROS topics and TF."""

import time
from collections.abc import Collection
from functools import partial
from typing import Any, Literal

from builtin_interfaces.msg import Time as Stamp
from cv_bridge import CvBridge
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan

from evolife.geometry import Array, Pose
from evolife.mapping.frames import seconds
from evolife.mapping.grid import Grid, trinary
from evolife.mapping.scan import Scan
from evolife.perception import images
from evolife.perception.frame import Detection, Frame
from evolife_ros import graph
from evolife_ros.calls import wait_until
from evolife_ros.convert import grid_of, matrix_of, planar
from evolife_ros.msg import Labels
from evolife_ros.node import Node
from evolife_ros.streams import Age, Stream
from evolife_ros.transforms import Transforms

POSE_AGE, SCAN_AGE = 0.11, 2.0  # seconds on the robot's clock
Source = Literal["color", "depth", "camera_info", "depth_info", "labels", "scan", "map"]
CAMERA: tuple[Source, ...] = ("color", "depth", "camera_info", "depth_info")
LIDAR_AND_MAP: tuple[Source, ...] = ("scan", "map")
STREAMING: tuple[Source, ...] = ("color", "depth", "scan")
KINDS = {"camera_info": CameraInfo, "depth_info": CameraInfo, "labels": Labels, "scan": LaserScan}


class RosSensors:
    """Decodes a message only when it is asked for. A source with no topic is left out."""

    def __init__(self, node: Node, sources: Collection[Source] = ()) -> None:
        self._node, self._robot = node, node.config.robot
        self._tf = Transforms(node)
        topics = node.config.topics.model_dump() | {"labels": graph.LABELS}
        self.streams = {name: _stream(node, name, topics[name]) for name in sources if topics[name]}
        self._located = Age(node)
        self._map: tuple[OccupancyGrid, Grid] | None = None
        self._scan: tuple[LaserScan, Scan] | None = None
        self._labels = Labels()

    def trouble(self, among: Collection[Source] = STREAMING) -> str:
        """What has gone silent, if anything. It never waits."""
        base, to = self._robot.base_frame, self._robot.map_frame
        if found := self.transform(base):
            self._located.see(seconds(found.header.stamp))
        if self._located.stale:
            return f"Localisation is lost: TF has no current transform from {base} to {to}."
        watched = [name for name in STREAMING if name in among and name in self.streams]
        troubles = (self.streams[name].trouble() for name in watched)
        return next(filter(None, troubles), "")

    def pose(self) -> Pose:
        """As of now: on a busy computer TF's queue can lag behind the end of a motion."""
        base, asked = self._robot.base_frame, self._node.now()

        def current() -> TransformStamped | None:
            found = self.transform(base)
            since = min(asked, self._node.now()) - POSE_AGE  # the clock may be set back meanwhile
            if found and seconds(found.header.stamp) >= since:
                return found
            if (goal := self._node.goal) and goal.cause and self._located.stale:
                goal.check()
            return None

        missing = f"a current transform from {base} to {self._robot.map_frame}"
        return planar(wait_until(current, missing).transform)

    def odom(self) -> Pose:
        odom, to = self._robot.odom_frame, self._robot.map_frame
        found = wait_until(lambda: self.transform(odom), f"a transform from {odom} to {to}")
        return planar(found.transform)

    def frame(self) -> Frame:
        self.streams["depth"].catch_up()
        asked = self._node.now(), time.monotonic()
        self.pose()  # waited for by itself, so that an error names what is missing
        infos = [self.streams[name].latest() for name in CAMERA[2:] if name in self.streams]
        topics = " and ".join(self.streams[name].topic for name in CAMERA[:2])
        missing = f"fresh frames, in a frame that TF knows, on {topics}"
        return wait_until(lambda: self._frame_since(*asked, *infos), missing)

    def labels(self, frame: Frame) -> list[Detection]:
        """The `labels` detector, for the frame that was just taken."""
        masks = CvBridge().imgmsg_to_cv2(self._labels.masks)
        entries = enumerate(zip(self._labels.labels, self._labels.texts, strict=True), 1)
        return [Detection(label, masks == n, text) for n, (label, text) in entries]

    def scan(self) -> Scan:
        if "scan" not in self.streams:
            return Scan.cast(self.map(), self.pose().xy)
        missing = f"a current scan on {self.streams['scan'].topic}, in a frame that TF knows"
        return wait_until(self._newest_scan, missing)

    def map(self) -> Grid:
        message = self.streams["map"].latest()
        if self._map is None or self._map[0] is not message:
            self._map = message, trinary(grid_of(message))
        return self._map[1]

    def transform(self, frame: str, stamp: Stamp | None = None) -> TransformStamped | None:
        """From `frame` to the map, at `stamp` or else the latest."""
        return self._tf.lookup(self._robot.map_frame, frame, stamp)

    def _matrix(self, frame: str, stamp: Stamp) -> Array | None:
        found = self.transform(frame, stamp)
        return matrix_of(found.transform) if found else None

    def _frame_since(self, since: float, arrived_after: float, *infos: Any) -> Frame | None:
        since *= self._node.now() >= since  # unless the clock has been set back meanwhile
        for depth in self.streams["depth"].newest_first(arrived_after):
            stamp, moment = depth.header.stamp, seconds(depth.header.stamp)
            labels = self.streams["labels"].at(moment) if "labels" in self.streams else Labels()
            if moment < since or not labels or not (colour := self.streams["color"].at(moment)):
                continue
            in_map = partial(self._matrix, stamp=stamp)
            if frame := images.assemble(colour, depth, infos, self._robot.base_frame, in_map):
                self._labels = labels
                return frame
        return None

    def _newest_scan(self) -> Scan | None:
        for message in self.streams["scan"].newest_first():
            if abs(self._node.now() - seconds(message.header.stamp)) > SCAN_AGE:
                break
            if self._scan and self._scan[0] is message:
                return self._scan[1]
            lidar = self._matrix(message.header.frame_id, message.header.stamp)
            base = self._matrix(self._robot.base_frame, message.header.stamp)
            if lidar is not None and base is not None:
                scan = Scan.of(message, lidar).outside(base[:2, 3], self._robot.radius)
                self._scan = message, scan
                return scan
        return None


def _stream(node: Node, source: str, topic: str) -> Stream:
    if source == "map":
        return Stream(node, OccupancyGrid, topic, latched=True)
    compressed = topic.endswith(("/compressed", "/compressedDepth"))
    return Stream(node, KINDS.get(source, CompressedImage if compressed else Image), topic)
