"""Follows Gazebo's robot in the embedded simulator, for the person, the doors and the labels."""

from dataclasses import replace

from builtin_interfaces.msg import Time
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import Float64
from tf2_ros import StaticTransformBroadcaster

from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.mapping.frames import seconds
from evolife.ports import Props
from evolife.sim import gazebo
from evolife.sim.simulator import Simulator
from evolife_ros import graph
from evolife_ros.convert import pose_of
from evolife_ros.msg import Labels
from evolife_ros.node import Node
from evolife_ros.sim_topics import CAMERA_FRAME, labels_message, mounts
from evolife_ros.staging import stage, world_of
from evolife_ros.streams import Stream

PERIOD, DOOR_PERIOD = 0.05, 0.25
SAME_MOMENT = 0.021  # half the period of the true pose


class _Twin(Simulator):
    def props(self) -> Props:
        return replace(super().props(), objects=[])

    def move_object(self, name: str, to: Pose) -> None:
        raise Failure("invalid", "Objects cannot be moved in Gazebo.")


def build(node: Node) -> None:
    world = world_of(node)
    simulator = stage(node, lambda: _Twin(gazebo.frosted(world)))
    truth = Stream(node, Odometry, gazebo.TRUTH)
    pictures = Stream(node, CameraInfo, node.config.topics.camera_info)
    labels = node.create_publisher(Labels, graph.LABELS, 5)
    doors = {
        doorway: node.create_publisher(Float64, gazebo.door_topic(number), 1)
        for number, doorway in enumerate(simulator.plan.doorways)
    }
    StaticTransformBroadcaster(node).sendTransform(mounts(simulator))
    labelled = Time()

    def follow() -> None:
        nonlocal labelled
        poses = truth.newest_first()
        for stamp in (picture.header.stamp for picture in pictures.newest_first()):
            if stamp == labelled:
                return
            for pose in poses:
                if abs(seconds(pose.header.stamp) - seconds(stamp)) < SAME_MOMENT:
                    simulator.follow(pose_of(pose.pose.pose))
                    message, labelled = labels_message(simulator), stamp
                    message.header.frame_id, message.header.stamp = CAMERA_FRAME, stamp
                    labels.publish(message)
                    return

    def work_doors() -> None:
        for doorway, door in doors.items():
            door.publish(Float64(data=gazebo.door_position(doorway, doorway in simulator.shut)))

    node.repeat(follow, PERIOD)
    node.repeat(work_doors, DOOR_PERIOD)
