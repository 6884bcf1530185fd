"""The sensors port, and the `labels` detector, on ROS topics and TF."""

from collections import deque
from collections.abc import Collection
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time as Stamp
from cv_bridge import CvBridge, CvBridgeError
from geometry_msgs.msg import Transform
from nav_msgs.msg import OccupancyGrid
from rclpy.qos import qos_profile_sensor_data
from rclpy.time import Time
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from tf2_ros import Buffer, TransformException, TransformListener

from evolife.errors import Failure
from evolife.geometry import Array, Pose
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from evolife.mapping.scan import Scan
from evolife.perception.frame import Detection, Frame, Lens
from evolife_ros import graph
from evolife_ros.calls import wait_until
from evolife_ros.convert import grid_of, matrix_of, planar, seconds
from evolife_ros.msg import Labels
from evolife_ros.node import LATCHED, Node

POSE_AGE, SCAN_AGE = 0.11, 2.0  # seconds on the robot's clock
SAME_MOMENT = 0.05
METRES_A_UNIT = {"16UC1": 0.001, "mono16": 0.001, "32FC1": 1.0}
OCCUPIED_FROM = 65  # Nav2's default threshold
TOPICS = {
    graph.COLOUR: (Image, qos_profile_sensor_data),
    graph.DEPTH: (Image, qos_profile_sensor_data),
    graph.CAMERA_INFO: (CameraInfo, qos_profile_sensor_data),
    graph.LABELS: (Labels, qos_profile_sensor_data),
    graph.SCAN: (LaserScan, qos_profile_sensor_data),
    graph.MAP: (OccupancyGrid, LATCHED),
}
CAMERA = (graph.COLOUR, graph.DEPTH, graph.CAMERA_INFO)
LIDAR_AND_MAP = (graph.SCAN, graph.MAP)


class RosSensors:
    """Keeps the last few messages of `topics`, and decodes one only when it is asked for."""

    def __init__(self, node: Node, topics: Collection[str] = ()) -> None:
        self._node, self._robot = node, node.config.robot
        self._tf = Buffer()
        self._listener = TransformListener(self._tf, node)
        self._recent: dict[str, deque] = {}
        for topic in topics:
            kind, qos = TOPICS[topic]
            self._recent[topic] = recent = deque[Any](maxlen=qos.depth)
            node.create_subscription(kind, topic, lambda m, kept=recent: kept.append(m), qos)
        self._map: tuple[OccupancyGrid, Grid] | None = None
        self._scan: tuple[LaserScan, Scan] | None = None
        self._labels = Labels()

    def pose(self) -> Pose:
        """As of now: on a busy computer TF's queue can lag behind the end of a motion."""
        base, since = self._robot.base_frame, self._node.now() - POSE_AGE
        missing = f"a current transform from {base} to {self._robot.map_frame}"
        return planar(wait_until(lambda: self._transform(base, since=since), missing))

    def odom(self) -> Pose:
        odom, to = self._robot.odom_frame, self._robot.map_frame
        return planar(wait_until(lambda: self._transform(odom), f"a transform from {odom} to {to}"))

    def frame(self) -> Frame:
        asked = self._node.now()
        self.pose()  # waited for by itself, so that an error names what is missing
        lens = _lens_of(self._latest(graph.CAMERA_INFO))
        topics = " and ".join(sorted(set(self._recent) - {graph.CAMERA_INFO}))
        missing = f"fresh frames, in a frame that TF knows, on {topics}"
        return wait_until(lambda: self._frame_since(asked, lens), missing)

    def labels(self, frame: Frame) -> list[Detection]:
        """The `labels` detector, for the frame that was just taken."""
        masks = CvBridge().imgmsg_to_cv2(self._labels.masks)
        entries = enumerate(zip(self._labels.labels, self._labels.texts, strict=True), 1)
        return [Detection(label, masks == n, text) for n, (label, text) in entries]

    def scan(self) -> Scan:
        missing = f"a current scan on {graph.SCAN}, in a frame that TF knows"
        return wait_until(self._newest_scan, missing)

    def map(self) -> Grid:
        message = self._latest(graph.MAP)
        if self._map is None or self._map[0] is not message:
            self._map = message, _trinary(grid_of(message))
        return self._map[1]

    def _latest(self, topic: str) -> Any:
        return wait_until(lambda: self._recent[topic], f"a message on {topic}")[-1]

    def _at(self, topic: str, time: float) -> Any:
        gaps = {abs(seconds(m.header.stamp) - time): m for m in list(self._recent[topic])}
        return gaps[min(gaps)] if gaps and min(gaps) <= SAME_MOMENT else None

    def _frame_since(self, since: float, lens: Lens) -> Frame | None:
        for depth in reversed(list(self._recent[graph.DEPTH])):
            stamp, time = depth.header.stamp, seconds(depth.header.stamp)
            labels = self._at(graph.LABELS, time) if graph.LABELS in self._recent else Labels()
            if time < since or not labels or not (colour := self._at(graph.COLOUR, time)):
                continue
            camera = self._transform(colour.header.frame_id, stamp)
            if camera and (base := self._transform(self._robot.base_frame, stamp)):
                self._labels = labels
                return Frame(time, *_decode(colour, depth), lens, matrix_of(camera), planar(base))
        return None

    def _newest_scan(self) -> Scan | None:
        for message in reversed(list(self._recent[graph.SCAN])):
            if self._node.now() - seconds(message.header.stamp) > SCAN_AGE:
                break
            if self._scan and self._scan[0] is message:
                return self._scan[1]
            if lidar := self._transform(message.header.frame_id, message.header.stamp):
                self._scan = message, Scan.of(message, matrix_of(lidar))
                return self._scan[1]
        return None

    def _transform(
        self, frame: str, stamp: Stamp | None = None, since: float = 0.0
    ) -> Transform | None:
        """From `frame` to the map at `stamp`, or else the latest if that is after `since`."""
        time = Time.from_msg(stamp) if stamp else Time()
        try:
            found = self._tf.lookup_transform(self._robot.map_frame, frame, time)
        except TransformException:
            return None
        return found.transform if seconds(found.header.stamp) >= since else None


def _trinary(grid: Grid) -> Grid:
    kinds = np.select([grid.cells < 0, grid.cells >= OCCUPIED_FROM], [UNKNOWN, OCCUPIED], FREE)
    return grid.holding(kinds.astype(np.int8))


def _lens_of(info: CameraInfo) -> Lens:
    fx, _, cx, _, fy, cy, *_ = map(float, info.k)
    if fx <= 0 or fy <= 0:
        raise Failure("unavailable", f"{graph.CAMERA_INFO} holds no calibration.")
    return Lens(fx, fy, cx, cy)


def _decode(colour: Image, depth: Image) -> tuple[Array, Array]:
    if depth.encoding not in METRES_A_UNIT:
        raise Failure("unavailable", f"Depth is {depth.encoding}, and must be 16UC1 or 32FC1.")
    if (depth.width, depth.height) != (colour.width, colour.height):
        raise Failure("unavailable", "Depth and colour differ in size. Use aligned depth.")
    try:
        rgb = CvBridge().imgmsg_to_cv2(colour, "rgb8")
    except CvBridgeError as error:
        raise Failure("unavailable", f"Cannot decode {graph.COLOUR}: {error}") from None
    metres = CvBridge().imgmsg_to_cv2(depth).astype(np.float32) * METRES_A_UNIT[depth.encoding]
    return rgb, np.nan_to_num(metres, nan=0, posinf=0, neginf=0)
