"""The boxes that a floor plan is built from, in any simulator."""

import colorsys
import math
import zlib
from dataclasses import dataclass, replace
from itertools import pairwise

import cv2
import numpy as np
import shapely
from PIL import ImageColor

from evolife.geometry import Array, Pose, heading, norm
from evolife.sim.floorplan import WALL, Doorway, FloorPlan
from evolife.sim.world import Object

CEILING = 2.6
DOOR_HEIGHT = 2.1
RISE, GOING = 0.18, 0.27  # of a step
SIGN_SIZE = (0.5, 0.2)
SIGN_HEIGHT = 1.45
Colour = tuple[float, float, float, float]
WHITE: Colour = (1, 1, 1, 1)
WOOD: Colour = (0.55, 0.35, 0.2, 1)
FRAME: Colour = (0.3, 0.3, 0.33, 1)
WALL_COLOURS: dict[str, Colour] = {
    "solid": (0.88, 0.86, 0.8, 1),
    "frosted": (0.7, 0.85, 0.92, 0.6),
    "glass": (0.5, 0.78, 0.92, 0.2),
}


@dataclass(frozen=True)
class Box:
    pose: Pose
    size: tuple[float, float, float]
    base: float  # the height of its underside
    colour: Colour = WHITE

    @property
    def centre(self) -> tuple[float, float, float]:
        return self.pose.x, self.pose.y, self.base + self.size[2] / 2


def ceiling(plan: FloorPlan) -> Box:
    return replace(_slab(_extent(plan), 0.1), base=CEILING)


def floor(plan: FloorPlan) -> list[Box]:
    """Slabs around the drops, thick enough to be their sides."""
    left, bottom, right, top = _extent(plan)
    edges = sorted({left, right, *(x for drop in plan.world.drops for x in drop.box[::2])})
    thickness = 0.1 - min((step.base for step in stairs(plan)), default=0.0)
    slabs = []
    for west, east in pairwise(edges):
        strip = shapely.box(west, bottom, east, top).difference(plan.drops)
        slabs += [_slab(part.bounds, thickness) for part in shapely.get_parts(strip) if part.area]
    return slabs


def stairs(plan: FloorPlan) -> list[Box]:
    """Each flight goes down along its longer side, towards +x or +y."""
    steps = []
    for drop in plan.world.drops:
        left, bottom, right, top = drop.box
        along_x = right - left >= top - bottom - 1e-6
        low, high = (left, right) if along_x else (bottom, top)
        edges = np.linspace(low, high, max(round((high - low) / GOING), 1) + 1).tolist()
        for number, (near, far) in enumerate(pairwise(edges), 1):
            tread = (near, bottom, far, top) if along_x else (left, near, right, far)
            steps.append(replace(_slab(tread, 2 * RISE), base=-(number + 2) * RISE, colour=FRAME))
    return steps


def _extent(plan: FloorPlan) -> tuple[float, float, float, float]:
    left, bottom, right, top = plan.floor.bounds
    return left - 0.5, bottom - 0.5, right + 0.5, top + 0.5


def _slab(bounds: tuple[float, float, float, float], thickness: float) -> Box:
    left, bottom, right, top = bounds
    middle = Pose((left + right) / 2, (bottom + top) / 2)
    return Box(middle, (right - left, top - bottom, thickness), -thickness)


def walls(plan: FloorPlan, kind: str) -> list[Box]:
    return [
        Box(
            Pose.at((start + end) / 2, heading(end - start)),
            (float(norm(end - start)) + WALL, WALL, CEILING),
            0,
            WALL_COLOURS[kind],
        )
        for start, end in plan.walls_of[kind]
    ]


def above(doorway: Doorway) -> list[Box]:
    pose, width = doorway.pose, doorway.door.width
    return [
        Box(pose, (width, WALL, CEILING - DOOR_HEIGHT), DOOR_HEIGHT, WALL_COLOURS["solid"]),
        Box(pose, (width, WALL + 0.02, 0.08), DOOR_HEIGHT - 0.001, FRAME),
    ]


def leaf(doorway: Doorway) -> Box:
    return Box(doorway.pose, (doorway.door.width, WALL / 2, DOOR_HEIGHT), 0, WOOD)


def furniture(thing: Object) -> Box:
    pose = Pose(*thing.at, math.radians(thing.heading))
    colour = named_colour(thing.kind) or _made_up_colour(thing.kind)
    return Box(pose, thing.size, thing.base, colour)


def sign(doorway: Doorway, plan: FloorPlan) -> Box:
    """Outside the room, on whichever side of the door has more of the room's wall.

    It is given lying flat. Stood up, its z face looks along its pose's y.
    """
    offset = doorway.door.width / 2 + SIGN_SIZE[0] / 2 + 0.05

    def room_behind(side: int) -> float:
        behind = shapely.Point(doorway.pose.apply([side * offset, -0.9])).buffer(0.8)
        return behind.intersection(doorway.room.footprint).intersection(plan.open_floor).area

    pose = doorway.pose @ Pose(max((1, -1), key=room_behind) * offset, WALL / 2 + 0.005)
    return Box(pose, (*SIGN_SIZE, 0.01), SIGN_HEIGHT)


def lettering(text: str) -> Array:
    font = cv2.FONT_HERSHEY_DUPLEX
    (width, height), _ = cv2.getTextSize(text, font, 2, 4)
    across = max(width + 30, 200)
    image = np.full((across * 2 // 5, across, 3), (25, 55, 120), np.uint8)
    corner = ((across - width) // 2, (len(image) + height) // 2)
    cv2.putText(image, text, corner, font, 2, (255, 255, 255), 4, cv2.LINE_AA)
    return cv2.resize(image, (256, 128), interpolation=cv2.INTER_AREA)


def named_colour(kind: str) -> Colour | None:
    """A "red mug" is red, or a model would doubt its eyes."""
    if (first := kind.partition(" ")[0]) != kind and first in ImageColor.colormap:
        red, green, blue = ImageColor.getrgb(first)[:3]
        return red / 255, green / 255, blue / 255, 1
    return None


def _made_up_colour(kind: str) -> Colour:
    hue = zlib.crc32(kind.encode()) % 360 / 360
    return (*colorsys.hsv_to_rgb(hue, 0.45, 0.75), 1)
