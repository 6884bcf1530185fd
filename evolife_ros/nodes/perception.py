"""The perception node."""

from collections import deque

from evolife.memory.following_veil import FollowingVeil
from evolife.perception.service import Keyframe, PerceptionService
from evolife.perception.spotting import detector_for
from evolife.perception.veil import Veil
from evolife_ros import graph, interfaces, msg
from evolife_ros.calls import wait_until
from evolife_ros.convert import from_message, to_message
from evolife_ros.node import LATCHED, Node
from evolife_ros.sensors import CAMERA, RosSensors, Source
from evolife_ros.streams import Age

WATCH_PERIOD, OVERDUE = 0.2, 5.0
LAGGING = "The camera's frames come too late, or cannot be used. Run evolife doctor."


def build(node: Node) -> None:
    labelled = node.config.detector == "labels"
    sources: tuple[Source, ...] = (*CAMERA, "scan" if node.config.topics.scan else "map")
    sensors = RosSensors(node, (*sources, "labels") if labelled else sources)
    keyframes = node.create_publisher(msg.Keyframe, graph.KEYFRAMES, 20)

    def publish(keyframe: Keyframe) -> None:
        keyframes.publish(to_message(keyframe, "evolife_ros/Keyframe"))

    veils: deque[Veil] = deque(maxlen=1)
    node.create_subscription(msg.Veil, graph.VEIL, lambda m: veils.append(from_message(m)), LATCHED)

    def veil() -> Veil:
        """No picture is taken before memory has said where the private zones are."""
        return wait_until(lambda: veils, "the memory node to say which zones are private")[0]

    detector = detector_for(node.config, sensors.labels, real_time=True)
    following = FollowingVeil(veil, sensors)
    service = PerceptionService(sensors, detector, node.config.robot, publish, following)
    watched = Age(node, OVERDUE)

    def watch() -> None:
        service.watch()
        watched.see(node.now())

    node.trouble = lambda: sensors.trouble(CAMERA) or LAGGING * watched.stale
    node.serve(service, interfaces.PERCEPTION)
    node.repeat(watch, WATCH_PERIOD)
