"""A world's true geometry from above: walls, doorways, where the robot fits, and shortest paths."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from skimage.graph import MCP_Geometric

from evolife.errors import InputError
from evolife.geometry import Array, Pose, heading, norm
from evolife.mapping.costmap import Costmap
from evolife.mapping.grid import Grid
from evolife.sim.world import Door, Object, Room, Target, World

WALL = 0.1
ROBOT_RADIUS = 0.18
ROBOT_HEIGHT = 1.2
REACH = 1.0


@dataclass(frozen=True, eq=False)
class Doorway:
    room: Room
    door: Door
    pose: Pose  # on the wall's centre line, with +x along it and +y out of the room

    def across(self, extra: float = 0.0) -> shapely.LineString:
        half = self.door.width / 2 + extra
        return shapely.LineString(self.pose.apply([[-half, 0], [half, 0]]))

    @property
    def leaf(self) -> shapely.Polygon:
        return self.across().buffer(WALL / 4, cap_style="flat")


class FloorPlan:
    def __init__(self, world: World) -> None:
        self.world = world
        self.floor = shapely.union_all([room.footprint.buffer(1e-3) for room in world.rooms])
        self.doorways = [_doorway(room, door) for room in world.rooms for door in room.doors]
        openings = shapely.union_all(
            [way.across(WALL / 2).buffer(WALL, cap_style="flat") for way in self.doorways]
        )
        self.walls_of: dict[str, list[Array]] = {}
        taken = openings
        for kind in ("solid", "frosted", "glass"):  # a shared wall is of the first kind
            outlines = [room.footprint.exterior for room in world.rooms if room.walls == kind]
            outlines += [shapely.LineString(wall) for wall in world.walls if kind == "solid"]
            self.walls_of[kind] = list(_segments(shapely.union_all(outlines).difference(taken)))
            taken = shapely.union_all([taken, *shapely.buffer(outlines, 1e-3)])
        lines = [shapely.LineString(wall) for walls in self.walls_of.values() for wall in walls]
        self.walls = shapely.union_all(shapely.buffer(lines, WALL / 2, cap_style="square"))
        furniture = [thing.footprint for thing in world.objects if thing.base < ROBOT_HEIGHT]
        self.open_floor = self.floor.difference(shapely.union_all([self.walls, *furniture]))
        self.drops = shapely.union_all([drop.footprint for drop in world.drops])

    @cached_property
    def standing_room(self) -> shapely.Geometry:
        """Where the robot's centre can be, with every door open. Nothing keeps it from a drop."""
        room = self.open_floor.buffer(-ROBOT_RADIUS)
        shapely.prepare(room)
        return room

    @property
    def shut_at_first(self) -> set[Doorway]:
        return {doorway for doorway in self.doorways if doorway.door.shut}

    def fits(self, point: Array, shut: Iterable[Doorway] = ()) -> bool:
        near = [way for way in shut if way.pose.distance_to(point) < way.door.width + 1]
        touches = any(way.leaf.distance(shapely.Point(point)) < ROBOT_RADIUS for way in near)
        return not touches and bool(shapely.contains_xy(self.standing_room, *point))

    def check_start(self) -> None:
        if not self.fits(self.world.start.pose.xy, self.shut_at_first):
            raise InputError(f"The robot does not fit at its start, {list(self.world.start.at)}.")
        if self.falls(self.world.start.pose.xy):
            raise InputError(f"The robot's start, {list(self.world.start.at)}, is over a drop.")

    def falls(self, points: Array) -> bool:
        """Whether the robot's centre is over a drop at any of them."""
        return bool(shapely.contains_xy(self.drops, *points.T).any())

    def nearest_free(self, point: Array) -> Array:
        roomy = self.standing_room.buffer(-0.07)
        if roomy.is_empty:
            return point
        return np.array(shapely.shortest_line(roomy, shapely.Point(point)).coords[0])

    def room_at(self, point: Array) -> Room | None:
        """The smallest room around a point: rooms may lie inside a hall."""
        around = [r for r in self.world.rooms if shapely.intersects_xy(r.footprint, *point)]
        return min(around, key=lambda room: room.footprint.area, default=None)

    def arrived(self, points: Array, targets: Sequence[Target], reach: float = REACH) -> Array:
        """Which points are in a target room, or within reach of an object with no wall between."""
        done = np.zeros(len(points), bool)
        for target in targets:
            if isinstance(target, Room):
                done |= shapely.contains_xy(self._own_floor(target), *points.T)
            else:
                done |= self._beside(points, target, reach)
        return done

    def shortest_path(
        self, start: Array, targets: Sequence[Target], reach: float = REACH
    ) -> Array | None:
        """To the nearest spot that counts as arrived. Only locked doors count as shut."""
        if self.arrived(start[None], targets, reach)[0]:
            return np.array([start, start])
        costmap, cells = self._costmap
        goal = np.zeros(costmap.cost.shape, bool)
        goal[np.isfinite(costmap.cost)] = self.arrived(cells, targets, reach)
        path = costmap.cheapest(cells[norm(cells - start).argmin()], goal)
        return None if path is None else np.vstack([start, path[1:]])

    def way_from_afar(self, end: Array, beyond: float, rng: np.random.Generator) -> Array | None:
        """The shortest path to `end` from a random spot that is further off than `beyond`."""
        costmap, cells = self._costmap
        end = cells[norm(cells - end).argmin()]
        far = cells[
            costmap.reachable(end)[costmap.grid.index(cells)] & (norm(cells - end) > beyond)
        ]
        if not len(far):
            return None
        return costmap.cheapest(rng.choice(far), costmap.grid.ranges_from(end) < 0.3)

    def distances_to(self, targets: Sequence[Target]) -> tuple[Array, Array]:
        """Every spot where the robot fits, and roughly how far it is from arriving."""
        costmap, cells = self._costmap
        fits, there = np.isfinite(costmap.cost), self.arrived(cells, targets)
        if not there.any():
            return cells, np.full(len(cells), np.inf)
        totals, _ = MCP_Geometric(costmap.cost).find_costs(np.argwhere(fits)[there])
        return cells, totals[fits] * costmap.grid.resolution

    @cached_property
    def _costmap(self) -> tuple[Costmap, Array]:
        grid = Grid.around(np.reshape(self.floor.bounds, (2, 2)), 0.2)
        centres = grid.centres(*np.indices(grid.cells.shape))
        fits = shapely.contains_xy(self.standing_room, centres[..., 0], centres[..., 1])
        brinks = self.drops.buffer(ROBOT_RADIUS)
        fits &= ~shapely.contains_xy(brinks, centres[..., 0], centres[..., 1])
        for way in self.doorways:
            if way.door.shut and way.door.locked:
                barred = way.leaf.buffer(ROBOT_RADIUS)
                fits &= ~shapely.contains_xy(barred, centres[..., 0], centres[..., 1])
        return Costmap(grid, np.where(fits, 1.0, np.inf)), centres[fits]

    def _own_floor(self, room: Room) -> shapely.Geometry:
        inner = [
            r.footprint
            for r in self.world.rooms
            if r is not room and room.footprint.covers(r.footprint)
        ]
        return room.footprint.difference(shapely.union_all(inner))

    def _beside(self, points: Array, thing: Object, reach: float) -> Array:
        footprint = thing.footprint
        exposed = footprint.difference(self.walls.buffer(0.01))
        near = norm(points - thing.at) < reach + max(thing.size)
        if exposed.is_empty:
            return np.zeros(len(points), bool)
        spots = shapely.points(points[near])
        shapely.prepare(self.walls)
        in_sight = ~shapely.intersects(self.walls, shapely.shortest_line(spots, exposed))
        near[near] = in_sight & (shapely.distance(spots, footprint) <= reach)
        return near


def _doorway(room: Room, door: Door) -> Doorway:
    spot = shapely.Point(door.at)
    outline = shapely.geometry.polygon.orient(room.footprint, -1).exterior
    side = shapely.LineString(
        min(_segments(outline), key=lambda ends: shapely.LineString(ends).distance(spot))
    )
    start, end = np.array(side.coords)
    middle = np.array(side.interpolate(side.project(spot)).coords[0])
    return Doorway(room, door, Pose.at(middle, heading(end - start)))


def _segments(lines: shapely.Geometry) -> Iterator[Array]:
    for line in shapely.get_parts(lines):
        points = shapely.get_coordinates(line)
        yield from (
            ends
            for ends in np.stack([points[:-1], points[1:]], 1)
            if norm(np.diff(ends, axis=0)) > 1e-4
        )
