"""Reading a ProcTHOR house. Its (x, z) is our (x, y), and its rotations run clockwise."""

import re
from collections.abc import Iterator
from typing import Any

import shapely

Json = dict[str, Any]


def convert(house: Json, assets: Json) -> Json:
    """The same house in our own world format."""
    walls = {wall["id"]: [_xy(p) for p in wall["polygon"][:2]] for wall in house["walls"]}
    rooms: Json = {
        room["id"]: {
            "name": _spaced(room["roomType"]),
            "corners": [_xy(point) for point in room["floorPolygon"]],
            "walls": "none",
            "doors": [],
        }
        for room in house["rooms"]
    }
    for door in house["doors"]:
        if door["room0"] != door["room1"]:  # an outer door stays shut, and so is wall to us
            near, far = (corner["x"] for corner in door["holePolygon"])
            middle = shapely.LineString(walls[door["wall0"]]).interpolate((near + far) / 2)
            rooms[door["room0"]]["doors"].append({"at": middle.coords[0], "width": abs(far - near)})
    sizes = {
        asset["assetId"]: (_spaced(kind), asset["boundingBox"])
        for kind, group in assets.items()
        for asset in group
    }
    agent = house["metadata"]["agent"]
    return {
        # An agent with no rotation faces +z.
        "start": {"at": _xy(agent["position"]), "heading": 90 - agent["rotation"]["y"]},
        "rooms": list(rooms.values()),
        "walls": [walls[wall["id"]] for wall in house["walls"] if not wall.get("empty")],
        "objects": list(_objects(house["objects"], sizes)),
        "drops": house.get("drops", []),
    }


def _objects(items: list[Json], sizes: dict[str, tuple[str, Json]]) -> Iterator[Json]:
    for item in items:
        kind, size = sizes[item["assetId"]]
        yield {
            "kind": kind,
            "name": item["id"],
            "at": _xy(item["position"]),
            "size": [max(size[axis], 1e-3) for axis in "xzy"],
            "heading": -item["rotation"]["y"],
            "base": item["position"]["y"] - size["y"] / 2,
        }
        yield from _objects(item.get("children", []), sizes)


def _xy(point: Json) -> tuple[float, float]:
    return point["x"], point["z"]


def _spaced(name: str) -> str:
    """ "TVStand" becomes "tv stand"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", name).lower()
