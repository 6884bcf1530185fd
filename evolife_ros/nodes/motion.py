"""The motion node."""

from visualization_msgs.msg import MarkerArray

from evolife.motion.service import MotionService
from evolife.waypoints.goals import Goal
from evolife.waypoints.routes import Route
from evolife_ros import interfaces, markers
from evolife_ros.clients import remote
from evolife_ros.guard import Guard
from evolife_ros.nav2 import Nav2Base
from evolife_ros.node import LATCHED, Node
from evolife_ros.sensors import RosSensors


def build(node: Node) -> None:
    waypoints = remote(node, "waypoints", interfaces.WAYPOINTS)
    routes, get_route = node.create_publisher(MarkerArray, "~/route", LATCHED), waypoints.route

    def route_and_show(goal: Goal) -> Route:
        route = get_route(goal)
        routes.publish(markers.of_route(route.points, node.config.robot.map_frame))
        return route

    waypoints.route = route_and_show
    sensors = RosSensors(node, ["scan" if node.config.topics.scan else "map"])
    glance = remote(node, "perception", {"glance": interfaces.PERCEPTION["glance"]}).glance
    service = MotionService(Nav2Base(node), sensors, waypoints, glance, node.config.robot.radius)
    guard = Guard(node, sensors)
    node.peers.listen()
    node.trouble = lambda: str(guard.cause() or "")
    for name, kind in interfaces.MOTION.items():
        node.serve_action(name, kind, guard.guarded(getattr(service, name)))
