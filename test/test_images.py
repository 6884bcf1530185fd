"""Images as real cameras send them."""

import struct
from types import SimpleNamespace as Message

import cv2
import numpy as np
import pytest
from worlds import flat

from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.mapping.scan import Scan
from evolife.perception.images import assemble, metres_of, rgb_of

RGB = np.full((6, 8, 3), (200, 90, 10), np.uint8)
METRES = np.tile(np.array([0, 0.5, 1, 1.5, 2, 2.5, 3, 4], np.float32), (6, 1))
MILLIMETRES = (METRES * 1000).astype("<u2")


def header(frame="colour"):
    return Message(frame_id=frame, stamp=Message(sec=1, nanosec=0))


def raw(pixels, encoding, padding=0, frame="colour"):
    rows = [row.tobytes() + b"\xff" * padding for row in pixels]
    sizes = {"height": len(rows), "width": pixels.shape[1], "step": len(rows[0])}
    order = {"is_bigendian": pixels.dtype.byteorder == ">"}
    return Message(header=header(frame), encoding=encoding, data=b"".join(rows), **sizes, **order)


def compressed(pixels, format, prefix=b"", ending=".png"):
    return Message(format=format, data=prefix + cv2.imencode(ending, pixels)[1].tobytes())


def info(width, height, focal):
    k = [focal, 0, (width - 1) / 2, 0, focal, (height - 1) / 2, 0, 0, 1]
    return Message(width=width, height=height, k=k)


@pytest.mark.parametrize(
    "message",
    [
        raw(RGB, "rgb8"),
        raw(RGB[..., ::-1], "bgr8", padding=5),
        raw(cv2.cvtColor(RGB, cv2.COLOR_RGB2BGRA), "bgra8"),
        compressed(RGB[..., ::-1], "rgb8; jpeg compressed bgr8", ending=".jpg"),
        compressed(RGB[..., ::-1], "png"),
    ],
)
def test_colour_comes_out_as_rgb(message):
    assert rgb_of(message) == pytest.approx(RGB, abs=2) and rgb_of(message).flags.c_contiguous


INVERSE = np.where(METRES > 0, 10100 / np.maximum(METRES, 0.1) - 1009, 0).round().astype("u2")


@pytest.mark.parametrize(
    "message",
    [
        raw(MILLIMETRES, "16UC1", padding=3),
        raw(MILLIMETRES.astype(">u2"), "mono16"),
        *(raw(np.where(METRES > 0, METRES, hole), "32FC1") for hole in np.float32(["nan", "-inf"])),
        compressed(MILLIMETRES, "16UC1; compressedDepth png", bytes(12)),
        compressed(INVERSE, "32FC1; compressedDepth", struct.pack("<iff", 0, 10100, -1009)),
    ],
)
def test_depth_comes_out_in_metres_with_holes_as_zero(message):
    assert metres_of(message) == pytest.approx(METRES, abs=0.002)


@pytest.mark.parametrize(
    ("decode", "message", "cause"),
    [
        (metres_of, raw(RGB[..., 0], "mono8"), "mono8"),
        (metres_of, compressed(MILLIMETRES, "16UC1; compressedDepth rvl"), "PNG"),
        (metres_of, Message(format="16UC1; compressedDepth", data=b"1"), "damaged"),
        (metres_of, raw(MILLIMETRES, "32FC1"), "less data"),
        (rgb_of, raw(RGB, "nv21"), "nv21"),
    ],
)
def test_what_cannot_be_decoded_is_named(decode, message, cause):
    with pytest.raises(Failure, match=cause):
        decode(message)


def test_aligned_depth_may_be_smaller_but_not_of_another_shape():
    def frame(depth):
        infos = [info(16, 12, 10)]  # calibrated at twice the size
        return assemble(raw(RGB, "rgb8"), raw(depth, "32FC1"), infos, "base", lambda _: np.eye(4))

    half = frame(METRES[::2, 1::2])
    assert half.depth[0].tolist() == [0.5, 0.5, 1.5, 1.5, 2.5, 2.5, 4, 4]
    assert (half.lens.fx, half.lens.cx) == (5, 3.5)
    with pytest.raises(Failure, match="depth_info"):
        frame(METRES[:3])


def test_depth_from_another_camera_is_registered_to_colour():
    depth = np.full((60, 100), 3.0, np.float32)
    depth[25:35, 45:55] = 1.0  # a square of 0.2 m, straight ahead of the depth camera
    frames = {"colour": np.eye(4), "base": np.eye(4), "depth": Pose(0.1).matrix}
    images = raw(np.zeros((120, 160, 3), np.uint8), "rgb8"), raw(depth, "32FC1", frame="depth")
    frame = assemble(*images, [info(160, 120, 160), info(100, 60, 50)], "base", frames.get)
    square = frame.points(frame.depth == 1)
    assert square.min(axis=0) == pytest.approx([0, -0.1, 1], abs=0.01)
    assert square.max(axis=0) == pytest.approx([0.2, 0.1, 1], abs=0.01)
    assert (frame.depth > 0).mean() > 0.97
    assert assemble(*images, [info(160, 120, 160)], "wheel", frames.get) is None


def test_with_no_lidar_it_works_from_the_map_and_wakes_up_in_the_right_place(wake):
    def blind(start):
        robot = wake(flat(start), ask_people=False)
        simulator = robot.simulator
        lidar, extend = simulator.scan, simulator._extend_map

        def cast():
            return Scan.cast(simulator.map(), simulator.pose().xy)

        def slam():  # which has sensors of its own
            simulator.scan = lidar
            extend()
            simulator.scan = cast

        simulator.scan, simulator._extend_map = cast, slam
        return robot

    assert blind(None).agent.run("Go to the plant").status == "success"
    outcome = blind((11.5, 5, 200)).agent.run("Go to the study")
    assert (outcome.status, outcome.decisions) == ("success", 3)
