import dataclasses
import inspect
import json
import math
from pathlib import Path

import numpy as np
import pytest
from ament_index_python import get_package_share_directory
from builtin_interfaces.msg import Time as Stamp
from rclpy.serialization import deserialize_message, serialize_message
from rclpy.time import Time
from tf2_ros import Buffer, TransformException
from worlds import flat

from evolife.geometry import Pose
from evolife.help.service import Help
from evolife.memory.protocol import Memory
from evolife.memory.records import Query
from evolife.motion.service import Motion
from evolife.perception.service import Perception
from evolife.waypoints.service import Waypoints
from evolife_ros import interfaces
from evolife_ros.convert import from_message, planar, stamped, to_message

JAZZY_HASHES = {
    "nav2_msgs/action/NavigateToPose": "a56dba8a3234a1215e610180dc703ae25bbf406dded8b54887891c9732857eab",  # noqa: E501
    "nav2_msgs/action/Spin": "9fc4653cfb2982465e9ca4e2710f0532de8f6dce77d6a6eada55e4e22273b55c",
    "nav2_msgs/action/DriveOnHeading": "9eca8a3505f973b994ac18f4aaf76c0c4563cc7cde1ce7384be2f70e53479c11",  # noqa: E501
    "nav2_msgs/action/BackUp": "28d3ef6f5c43fdb860f960f4be61825e80d3c6fd54a12af77005eb477ad60d50",
    "tf2_msgs/msg/TFMessage": "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087",
}


@pytest.mark.parametrize("name", JAZZY_HASHES)
def test_a_stand_in_interface_has_the_hash_of_the_real_one(name):
    package, _, path = name.partition("/")
    description = json.loads(Path(get_package_share_directory(package), f"{path}.json").read_text())
    hashes = {entry["type_name"]: entry["hash_string"] for entry in description["type_hashes"]}
    assert hashes[name] == f"RIHS01_{JAZZY_HASHES[name]}"


@pytest.mark.parametrize("protocol", [Perception, Waypoints, Motion, Help, Memory])
def test_each_method_has_an_interface_with_its_arguments(protocol):
    methods = {name: f for name, f in inspect.getmembers(protocol) if not name.startswith("_")}
    table = getattr(interfaces, protocol.__name__.upper())
    assert set(table) == set(methods)
    for name, kind in table.items():
        request = kind.Goal if protocol is Motion else kind.Request
        arguments = [a for a in inspect.signature(methods[name]).parameters if a != "cancel"]
        assert list(request.get_fields_and_field_types()) == arguments[1:]


def assert_alike(one, other):
    if dataclasses.is_dataclass(one):
        assert type(one) is type(other)
        for field in dataclasses.fields(one):
            assert_alike(getattr(one, field.name), getattr(other, field.name))
    elif isinstance(one, list):
        for pair in zip(one, other, strict=True):
            assert_alike(*pair)
    elif isinstance(one, str | bytes):
        assert one == other
    else:
        np.testing.assert_allclose(one, other, atol=1e-5)


def test_values_survive_the_wire(wake):
    robot = wake(flat((2, 1.5, 30)))
    robot.agent.run("Go to the bench")
    perception, waypoints, memory = (
        getattr(robot.services, name) for name in ("perception", "waypoints", "memory")
    )
    values = [perception.look(), waypoints.overview(), memory.recall(Query())]
    for value in [*values, *waypoints.candidates(0)]:
        message = to_message(value, f"evolife_ros/{type(value).__name__}")
        received = deserialize_message(serialize_message(message), type(message))
        assert_alike(value, from_message(received))


def test_the_tf_stand_in_interpolates_and_never_extrapolates():
    buffer = Buffer()
    buffer.set_transform_static(stamped("base", "lidar", Pose(1, 0, 0).matrix, Stamp()), "")
    for second, pose in ((1, Pose()), (3, Pose(2, 0, math.pi / 2))):
        buffer.set_transform(stamped("map", "base", pose.matrix, Stamp(sec=second)), "")
    halfway = Pose(1, 0, math.pi / 4) @ Pose(1)
    assert_alike(
        planar(buffer.lookup_transform("map", "lidar", Time(seconds=2)).transform), halfway
    )
    latest = buffer.lookup_transform("lidar", "map", Time())
    assert_alike(planar(latest.transform), Pose(2, 1, math.pi / 2).inverse())
    for frame, time in (("lidar", 4), ("moon", 2)):
        with pytest.raises(TransformException):
            buffer.lookup_transform("map", frame, Time(seconds=time))
