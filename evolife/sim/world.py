"""Our world file: rooms with their doors and signs, objects, and where the robot starts."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Self

import shapely
from pydantic import Field, model_validator
from shapely import affinity

from evolife.geometry import Pose
from evolife.validation import Strict
from evolife.words import same_name

LARGEST_FLOOR = 200.0  # metres a side
Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]
Point = tuple[Coordinate, Coordinate]
Length = Annotated[float, Field(gt=0, le=LARGEST_FLOOR)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Start(Strict):
    at: Point
    heading: float = 0.0  # degrees, counter-clockwise from +x

    @property
    def pose(self) -> Pose:
        return Pose(*self.at, math.radians(self.heading))


class Door(Strict):
    at: Point
    width: Length = 1.0
    shut: bool = False
    locked: bool = False  # nobody will open it


class Room(Strict):
    name: Name
    box: tuple[Coordinate, Coordinate, Coordinate, Coordinate] | None = None
    corners: list[Point] | None = Field(default=None, min_length=3, max_length=500)
    sign: str = Field(default="", max_length=40)
    walls: Annotated[str, Field(pattern="^(solid|glass|frosted|none)$")] = "solid"
    doors: list[Door] = []

    @model_validator(mode="after")
    def _has_a_shape(self) -> Self:
        if (self.box is None) == (self.corners is None):
            raise ValueError(f"{self.name} needs either a box or corners")
        if not self.footprint.is_valid or self.footprint.area < 0.01:
            raise ValueError(f"the outline of {self.name} crosses itself or encloses nothing")
        for door in self.doors:
            if self.footprint.exterior.distance(shapely.Point(door.at)) > 0.1:
                raise ValueError(f"the door at {list(door.at)} is not on a wall of {self.name}")
        return self

    @property
    def spoken(self) -> str:
        numbered = any(character.isdigit() for character in self.name)
        return self.name.lower() if numbered else f"the {self.name.lower()}"

    @property
    def footprint(self) -> shapely.Polygon:
        return shapely.box(*self.box) if self.box else shapely.Polygon(self.corners)


class Object(Strict):
    kind: Name
    at: Point
    size: tuple[Length, Length, Length]
    heading: float = 0.0
    base: float = 0.0  # the height of its underside
    name: str = ""

    @property
    def footprint(self) -> shapely.Polygon:
        length, width, _ = self.size
        box = shapely.box(-length / 2, -width / 2, length / 2, width / 2)
        return affinity.translate(affinity.rotate(box, self.heading, origin=(0, 0)), *self.at)


class Drop(Strict):
    """A flight of stairs that goes down."""

    box: tuple[Coordinate, Coordinate, Coordinate, Coordinate]

    @model_validator(mode="after")
    def _has_a_shape(self) -> Self:
        left, bottom, right, top = self.box
        if not (0 < right - left <= LARGEST_FLOOR and 0 < top - bottom <= LARGEST_FLOOR):
            raise ValueError("a drop's box is [left, bottom, right, top], and encloses some floor")
        return self

    @property
    def footprint(self) -> shapely.Polygon:
        return shapely.box(*self.box)


class World(Strict):
    start: Start
    rooms: list[Room] = Field(min_length=1, max_length=1000)
    walls: list[tuple[Point, Point]] = Field(default=[], max_length=20_000)
    objects: list[Object] = Field(default=[], max_length=5000)
    drops: list[Drop] = Field(default=[], max_length=100)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        shapes = [room.footprint for room in self.rooms] + [
            shapely.LineString(w) for w in self.walls
        ]
        left, bottom, right, top = shapely.total_bounds(shapes)
        if max(right - left, top - bottom) > LARGEST_FLOOR:
            raise ValueError(f"the floor is over the limit of {LARGEST_FLOOR:g} m a side")
        for name, count in Counter(thing.name for thing in self.objects if thing.name).items():
            if count > 1:
                raise ValueError(f"{count} objects are named {name}")
        for drop in self.drops:
            if not any(drop.footprint.intersects(room.footprint) for room in self.rooms):
                raise ValueError(f"the drop at {list(drop.box)} is in no room")
        return self

    def named(self, name: str) -> list["Room | Object"]:
        """The object with exactly this name, or else all rooms and objects that go by it."""
        own: list[Room | Object] = [thing for thing in self.objects if name and thing.name == name]
        return own or [
            *(r for r in self.rooms if same_name(r.name, name) or same_name(r.sign, name)),
            *(t for t in self.objects if same_name(t.kind, name) or same_name(t.name, name)),
        ]

    def targets(self, names: Iterable[str]) -> list["Room | Object"]:
        return [target for name in names for target in self.named(name)]


Target = Room | Object
