"""The waypoints node."""

from functools import partial

from geometry_msgs.msg import PoseArray
from nav_msgs.msg import OccupancyGrid

from evolife.waypoints.service import WaypointsService
from evolife_ros import graph, interfaces
from evolife_ros.convert import from_message, grid_of
from evolife_ros.msg import Keyframe
from evolife_ros.node import LATCHED, Node
from evolife_ros.owners_masks import OwnersMasks
from evolife_ros.sensors import LIDAR_AND_MAP, RosSensors


def build(node: Node) -> None:
    sensors = RosSensors(node, LIDAR_AND_MAP)
    service = WaypointsService(sensors, node.config.robot)
    owners = OwnersMasks(node, sensors.transform, partial(node.queue, service.set_owners_masks))
    node.trouble = owners.trouble

    def on_keyframe(message: Keyframe) -> None:
        node.queue(service.add_keyframe, from_message(message))

    def on_remembered_map(message: OccupancyGrid) -> None:
        node.queue(service.set_remembered_map, grid_of(message) if message.data else None)

    def on_remembered_floor(message: OccupancyGrid) -> None:
        node.queue(service.set_remembered_floor, grid_of(message) if message.data else None)

    def on_barriers(message: PoseArray) -> None:
        node.queue(service.set_barriers, from_message(message.poses))

    def on_glass(message: PoseArray) -> None:
        node.queue(service.set_glass, from_message(message.poses))

    def on_keep_out(message: OccupancyGrid) -> None:
        node.queue(service.set_keep_out, grid_of(message))

    node.create_subscription(OccupancyGrid, graph.ZONE_MASK, on_keep_out, LATCHED)
    node.create_subscription(PoseArray, graph.BARRIERS, on_barriers, LATCHED)
    node.create_subscription(PoseArray, graph.GLASS, on_glass, LATCHED)
    node.create_subscription(Keyframe, graph.KEYFRAMES, on_keyframe, 20)
    node.create_subscription(OccupancyGrid, graph.REMEMBERED_MAP, on_remembered_map, LATCHED)
    node.create_subscription(OccupancyGrid, graph.REMEMBERED_FLOOR, on_remembered_floor, LATCHED)
    node.serve(service, interfaces.WAYPOINTS)
