"""The keep-out masks that the robot's owner serves to Nav2. They are only ever read."""

from collections.abc import Callable
from functools import partial

from geometry_msgs.msg import TransformStamped
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid

from evolife.geometry import Pose
from evolife.mapping.grid import RESOLUTION, Grid
from evolife_ros import graph
from evolife_ros.convert import grid_of, planar
from evolife_ros.node import LATCHED, Node
from evolife_ros.peers import STEADY
from evolife_ros.scope import is_ours

KEEP_OUT_FILTER = 0  # CostmapFilterInfo.type
INFO_TYPE = "nav2_msgs/msg/CostmapFilterInfo"
LOOK_EVERY = 2.0  # seconds


class OwnersMasks:
    """Finds them by their filter info and by `topics.keep_out`, and gives them in the map frame."""

    def __init__(
        self,
        node: Node,
        to_map: Callable[[str], TransformStamped | None],
        on_masks: Callable[[list[Grid]], object],
    ) -> None:
        self._node, self._to_map, self._on_masks = node, to_map, on_masks
        self._infos: set[str] = set()
        self._named: dict[str, str] = {}  # the mask's topic, by that of the info that names it
        self.received: dict[str, OccupancyGrid | None] = {}  # by topic
        self._frames: dict[str, Pose] = {}  # of the masks that are in force, by topic
        self._own = {node.resolve_topic_name(name) for name in graph.FILTERS}
        if topic := node.config.topics.keep_out:
            self._listen(topic)
        node.every(LOOK_EVERY, self._look, STEADY)

    def trouble(self) -> str:
        for topic, message in list(self.received.items()):
            if message is None and topic in self._named.values():
                return f"A filter info names the keep-out mask {topic}, but none has come."
            if message is not None and topic not in self._frames:
                frame = message.header.frame_id
                return f"No transform leads to the map from '{frame}', the frame of {topic}."
        return ""

    def _look(self) -> None:
        for topic, kinds in self._node.get_topic_names_and_types():
            if INFO_TYPE in kinds and is_ours(self._node, topic) and topic not in self._infos:
                self._infos.add(topic)
                hear = partial(self._on_info, topic)
                self._node.create_subscription(CostmapFilterInfo, topic, hear, LATCHED)
        self._place()

    def _on_info(self, topic: str, info: CostmapFilterInfo) -> None:
        if info.type == KEEP_OUT_FILTER and info.filter_mask_topic:
            self._named[topic] = self._listen(info.filter_mask_topic)

    def _listen(self, name: str) -> str:
        topic = self._node.resolve_topic_name(name)
        if topic not in self.received and topic not in self._own:
            self.received[topic] = None
            hear = partial(self._on_mask, topic)
            self._node.create_subscription(OccupancyGrid, topic, hear, LATCHED)
        return topic

    def _on_mask(self, topic: str, message: OccupancyGrid) -> None:
        info = message.info
        if info.resolution > 0 and len(message.data) == info.width * info.height:
            self.received[topic] = message
            self._place(changed=True)

    def _place(self, changed: bool = False) -> None:
        masks = {topic: message for topic, message in self.received.items() if message}
        frames = {topic: pose for topic, mask in masks.items() if (pose := self._frame_of(mask))}
        for topic, pose in frames.items():
            before = self._frames.get(topic)
            changed |= before is None or not pose.near(before, RESOLUTION / 2, 0.002)
        if changed:
            self._frames = frames
            self._on_masks([grid_of(masks[topic]).moved(pose) for topic, pose in frames.items()])

    def _frame_of(self, mask: OccupancyGrid) -> Pose | None:
        frame = mask.header.frame_id.lstrip("/")
        if frame in ("", self._node.config.robot.map_frame):
            return Pose()
        found = self._to_map(frame)
        return planar(found.transform) if found else None
