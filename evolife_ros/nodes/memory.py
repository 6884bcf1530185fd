"""The memory node."""

from geometry_msgs.msg import PoseArray
from nav_msgs.msg import OccupancyGrid
from tf2_ros import TransformBroadcaster

from evolife.geometry import Pose
from evolife.mapping.grid import Grid
from evolife.memory.service import MemoryService
from evolife_ros import graph, interfaces
from evolife_ros.convert import from_message, grid_message, pose_message, stamp_at, stamped
from evolife_ros.msg import Keyframe
from evolife_ros.node import LATCHED, Node
from evolife_ros.sensors import LIDAR_AND_MAP, RosSensors

SITE_FRAME = "site"
SITE_FRAME_PERIOD = 1.0


def build(node: Node) -> None:
    map_frame = node.config.robot.map_frame
    maps = node.create_publisher(OccupancyGrid, graph.REMEMBERED_MAP, LATCHED)
    barriers = node.create_publisher(PoseArray, graph.BARRIERS, LATCHED)
    broadcaster = TransformBroadcaster(node)
    site: Pose | None = None

    def on_match(grid: Grid | None, pose: Pose) -> None:
        nonlocal site
        site = pose if grid else None
        message = grid_message(grid) if grid else OccupancyGrid()
        message.header.frame_id, message.header.stamp = map_frame, stamp_at(node.now())
        maps.publish(message)

    def on_barriers(poses: list[Pose]) -> None:
        message = PoseArray(poses=[pose_message(pose) for pose in poses])
        message.header.frame_id, message.header.stamp = map_frame, stamp_at(node.now())
        barriers.publish(message)

    def broadcast() -> None:
        if pose := site:
            now = stamp_at(node.now())
            broadcaster.sendTransform(stamped(map_frame, SITE_FRAME, pose.matrix, now))

    service = MemoryService(node.config, RosSensors(node, LIDAR_AND_MAP), on_match, on_barriers)
    node.at_exit.callback(service.close)

    def on_keyframe(message: Keyframe) -> None:
        node.queue(service.add_keyframe, from_message(message))

    node.create_subscription(Keyframe, graph.KEYFRAMES, on_keyframe, 20)
    node.create_timer(SITE_FRAME_PERIOD, broadcast)
    node.serve(service, interfaces.MEMORY)
