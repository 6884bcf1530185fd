"""The perception node."""

from evolife.perception.frame import no_detector
from evolife.perception.service import Keyframe, PerceptionService
from evolife_ros import graph, interfaces, msg
from evolife_ros.convert import to_message
from evolife_ros.node import Node
from evolife_ros.sensors import CAMERA, RosSensors
from evolife_ros.streams import Age

WATCH_PERIOD, OVERDUE = 0.2, 5.0
LAGGING = "The camera's frames come too late, or cannot be used. Run evolife doctor."


def build(node: Node) -> None:
    labelled = node.config.detector == "labels"
    sensors = RosSensors(node, (*CAMERA, "labels") if labelled else CAMERA)
    keyframes = node.create_publisher(msg.Keyframe, graph.KEYFRAMES, 20)

    def publish(keyframe: Keyframe) -> None:
        keyframes.publish(to_message(keyframe, "evolife_ros/Keyframe"))

    detector = sensors.labels if labelled else no_detector
    service = PerceptionService(sensors, detector, node.config.robot, publish)
    watched = Age(node, OVERDUE)

    def watch() -> None:
        service.watch()
        watched.see(node.now())

    node.trouble = lambda: sensors.trouble() or LAGGING * watched.stale
    node.serve(service, interfaces.PERCEPTION)
    node.repeat(watch, WATCH_PERIOD)
