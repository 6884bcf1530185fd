"""What RViz draws."""

from collections.abc import Iterable, Mapping

from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from evolife.geometry import Array, Pose
from evolife.memory.records import Recollection
from evolife.waypoints.candidates import Candidate
from evolife_ros.convert import pose_message

GREEN = ColorRGBA(r=0.1, g=0.7, b=0.3, a=1.0)
BLUE = ColorRGBA(r=0.1, g=0.4, b=0.9, a=1.0)
ORANGE = ColorRGBA(r=1.0, g=0.5, b=0.0, a=1.0)
PURPLE = ColorRGBA(r=0.6, g=0.2, b=0.8, a=1.0)


def of_memory(found: Recollection, frame: str) -> MarkerArray:
    places = [m for p in found.places for m in _spot("places", p.pose.xy, p.label, PURPLE)]
    things = [m for t in found.things for m in _spot("objects", t.body.centre, t.label, BLUE)]
    return _replacing(places + things, frame)


def of_candidates(candidates: Mapping[str, Candidate], frame: str) -> MarkerArray:
    spots = (
        m for name, one in candidates.items() for m in _spot("candidates", one.point, name, GREEN)
    )
    return _replacing(spots, frame)


def of_route(points: Array, frame: str) -> MarkerArray:
    line = Marker(ns="route", type=Marker.LINE_STRIP, scale=Vector3(x=0.05), color=ORANGE)
    line.points = [Point(x=x, y=y, z=0.02) for x, y in points.tolist()]
    return _replacing([line] if len(points) > 1 else [], frame)


def _spot(group: str, point: Array, label: str, colour: ColorRGBA) -> list[Marker]:
    dot = Marker(type=Marker.SPHERE, scale=Vector3(x=0.2, y=0.2, z=0.2))
    text = Marker(type=Marker.TEXT_VIEW_FACING, scale=Vector3(z=0.25), text=label)
    for marker, height in ((dot, 0.1), (text, 0.45)):
        marker.ns, marker.color, marker.pose = group, colour, pose_message(Pose.at(point))
        marker.pose.position.z = height
    return [dot, text]


def _replacing(markers: Iterable[Marker], frame: str) -> MarkerArray:
    everything = [Marker(action=Marker.DELETEALL), *markers]
    for number, marker in enumerate(everything):
        marker.id, marker.header.frame_id = number, frame
    return MarkerArray(markers=everything)
