"""The memory node."""

from collections.abc import Callable

from geometry_msgs.msg import PoseArray
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from tf2_ros import TransformBroadcaster
from visualization_msgs.msg import MarkerArray

from evolife.geometry import Pose
from evolife.mapping.grid import Grid
from evolife.memory.service import MemoryService
from evolife.perception.veil import Veil
from evolife_ros import graph, interfaces, markers, msg
from evolife_ros.convert import (
    from_message,
    grid_message,
    pose_message,
    stamp_at,
    stamped,
    to_message,
)
from evolife_ros.msg import Keyframe
from evolife_ros.node import LATCHED, Node
from evolife_ros.sensors import LIDAR_AND_MAP, RosSensors

SITE_FRAME = "site"
SITE_FRAME_PERIOD = 1.0
MARKER_PERIOD = 3.0


def build(node: Node) -> None:
    map_frame = node.config.robot.map_frame
    maps = node.create_publisher(OccupancyGrid, graph.REMEMBERED_MAP, LATCHED)
    floors = node.create_publisher(OccupancyGrid, graph.REMEMBERED_FLOOR, LATCHED)
    veils = node.create_publisher(msg.Veil, graph.VEIL, LATCHED)
    shown = node.create_publisher(MarkerArray, "~/markers", LATCHED)
    broadcaster = TransformBroadcaster(node)
    site: Pose | None = None

    def on_match(grid: Grid | None, pose: Pose) -> None:
        nonlocal site
        site = pose if grid else None
        maps.publish(node.in_map(grid_message(grid) if grid else OccupancyGrid()))

    def on_floor(grid: Grid | None) -> None:
        floors.publish(node.in_map(grid_message(grid) if grid else OccupancyGrid()))

    def announcer(topic: str) -> Callable[[list[Pose]], None]:
        publish = node.create_publisher(PoseArray, topic, LATCHED).publish
        return lambda poses: publish(node.in_map(PoseArray(poses=[*map(pose_message, poses)])))

    def costmap_filter(topic: str) -> Callable[[Grid], None]:
        masks = node.create_publisher(OccupancyGrid, topic, LATCHED)
        info = CostmapFilterInfo(type=0, filter_mask_topic=masks.topic_name, multiplier=1.0)
        infos = node.create_publisher(CostmapFilterInfo, graph.FILTERS[topic], LATCHED)
        infos.publish(node.in_map(info))
        return lambda mask: masks.publish(node.in_map(grid_message(mask)))

    def on_veil(veil: Veil) -> None:
        veils.publish(to_message(veil, "evolife_ros/Veil"))

    def broadcast() -> None:
        if pose := site:
            now = stamp_at(node.now())
            broadcaster.sendTransform(stamped(map_frame, SITE_FRAME, pose.matrix, now))

    sensors = RosSensors(node, LIDAR_AND_MAP)
    on_barriers, on_glass = announcer(graph.BARRIERS), announcer(graph.GLASS)
    on_zones, for_nav2 = costmap_filter(graph.ZONE_MASK), costmap_filter(graph.KEEP_OUT_MASK)
    listeners = (on_match, on_barriers, on_zones, on_glass, on_veil)
    service = MemoryService(
        node.config, sensors, *listeners, on_nav2_mask=for_nav2, on_floor=on_floor
    )
    node.at_exit.callback(service.close)

    def on_keyframe(message: Keyframe) -> None:
        node.queue(service.add_keyframe, from_message(message))

    def show() -> None:
        if shown.get_subscription_count():
            shown.publish(markers.of_memory(service.news(0), map_frame))

    node.repeat(show, MARKER_PERIOD)
    node.create_subscription(Keyframe, graph.KEYFRAMES, on_keyframe, 20)
    node.every(SITE_FRAME_PERIOD, broadcast)
    node.serve(service, interfaces.MEMORY)
