"""The grid that routes are planned on: today's map, the remembered one, depth and the last scan."""

import math
from collections import deque
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evolife.geometry import Array, Pose, densify, norm
from evolife.mapping.costmap import LAST_RESORT, Costmap
from evolife.mapping.floor import FloorMap, votes_of
from evolife.mapping.grid import FREE, OCCUPIED, SHUT, UNKNOWN, Grid, dilate, distance_from
from evolife.mapping.scan import Scan
from evolife.perception.coverage import HEIGHT_STEP, OVERHANG
from evolife.perception.frame import MAX_DEPTH
from evolife.perception.service import Keyframe
from evolife.waypoints import obstacles
from evolife.waypoints.footing import Footing, footing
from evolife.waypoints.glazing import Glazing
from evolife.waypoints.people import People

BORDER = 2.0  # unknown floor kept around the maps, so that a goal just beyond them has a route
BLIND_SPOT = 1.3  # the floor this near is below the camera's view, and counts as looked at
CLOSE_LOOK = 2.5
BARRIER_WIDTH = 2.0
NEVER = -1.0
# A rocking lidar strikes the floor, but no nearer than this. Metres.
STRIKES_BEYOND, OTHER_VIEWPOINT = 1.3, 0.35
EDGE = 0.12
SHIFT = 0.08  # metres, of the pose between two views
BUMP_HEIGHT, KNEE = 0.06, 0.3


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The working map at one moment. The arrays all have the grid's layout."""

    grid: Grid
    costmap: Costmap  # of what is in the way now; it takes unknown floor for free
    clearance: Array
    openable: Array  # shut doors, and floor that was once seen to be open
    barred: Array  # around the doors that would not open
    walls: Array  # what the camera saw to be tall
    looked: Array
    looked_closely_at: Array
    floor: Array  # above 0 where floor has been seen, and below 0 for a drop
    cleared: Array  # what SLAM's map still holds, though it has gone or is a person
    legs: list[Array]  # of the people who are near. The grid and the costs leave people out
    maybe_people: list[Array]  # where something like a person has just been seen
    stamp: float  # of the scan
    reach: float  # it holds the floor this near to the robot, and all of it if that is infinite

    def thinned(self, step: int) -> "Snapshot":
        """With every so many cells."""
        every = np.s_[::step, ::step]
        layers: dict[str, Any] = {
            k: v[every].copy() for k, v in vars(self).items() if isinstance(v, np.ndarray)
        }
        grid = self.grid.coarser(step)
        costmap = Costmap(grid, self.costmap.cost[every].copy())
        return replace(self, grid=grid, costmap=costmap, **layers)


class WorkingMap:
    def __init__(self, radius: float) -> None:
        self._radius = radius
        self.barriers: list[Pose] = []  # remembered, each with x running through it
        self.glazing = Glazing()
        self.keep_out: Grid | None = None
        self._layout: Grid | None = None
        self._remembered: Grid | None = None
        self.floor = FloorMap()
        self._remembered_floor: Grid | None = None
        self._woke: Array | None = None
        self._blind: deque[float] = deque(maxlen=9)
        self._people = People()
        self._bumps: deque[Array] = deque(maxlen=50)
        self._stood: deque[Array] = deque(maxlen=8)
        self._scans: deque[Scan] = deque(maxlen=2)
        self._depth = np.zeros((1, 1), np.uint8)  # votes for what only depth saw
        self._heights = np.zeros((1, 1), np.int8)  # of that, in HEIGHT_STEPs
        self._overhangs = np.zeros((1, 1), np.int8)  # of that, as in Coverage
        self._walls = np.zeros((1, 1), np.uint8)
        self._was_open = np.zeros((1, 1), np.uint8)
        self._looked = np.zeros((1, 1), np.uint8)
        self._looked_closely_at = np.full((1, 1), NEVER)

    def remember(self, grid: Grid | None) -> None:
        """Sets the saved map of this site, in today's frame."""
        self._remembered = None
        self._was_open[:] = 0
        if grid is not None:
            layout, shut = self._cover(grid.corners), grid.cells == SHUT
            self._remembered = grid.holding(np.where(shut, np.int8(OCCUPIED), grid.cells))
            at_its_most_open = grid.holding(np.where(shut, np.int8(FREE), grid.cells))
            self._was_open[self._roomy(at_its_most_open.onto(layout))] = 1

    def remember_floor(self, grid: Grid | None) -> None:
        """Sets the floor and the drops that were seen here on earlier days, in today's frame."""
        self._remembered_floor = grid and grid.holding(votes_of(grid.cells))

    def add(self, keyframe: Keyframe) -> None:
        coverage, robot = keyframe.coverage, keyframe.frame.pose.xy
        layout = self._cover(coverage.looked.corners)
        span = layout.span(np.vstack([coverage.looked.corners, robot]), BLIND_SPOT)
        window = layout.part(span)
        seen = coverage.looked.onto(window)
        ranges = window.ranges_from(robot)
        looked = (seen != UNKNOWN) | (ranges < BLIND_SPOT)
        self._woke = robot if self._woke is None else self._woke
        self._blind.append(keyframe.frame.blind)
        self.floor.add(coverage.floor, robot, self._radius)
        layers = self._depth[span], self._heights[span], self._overhangs[span]
        obstacles.update(*layers, window, keyframe)
        obstacles.update_walls(self._walls[span], window, keyframe)
        self._looked[span][looked] = 1
        self._looked_closely_at[span][looked & (ranges < CLOSE_LOOK)] = keyframe.frame.stamp
        for sighting in keyframe.sightings:
            if sighting.is_door:
                middle, width = sighting.body.face
                side = max(width / 2 - self._radius - 0.1, layout.resolution)
                passage = middle.apply(np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) * (0.5, side))
                if width > 2 * self._radius:
                    layout.holding(self._was_open).fill(passage, 1)

    def mark_obstacle(self, point: Array) -> None:
        """Something that no sensor shows. It goes when the camera sees the floor there."""
        layout = self._cover(point[None])
        span = layout.span(point, layout.resolution)
        self._depth[span], self._heights[span] = obstacles.SOLID, round(BUMP_HEIGHT / HEIGHT_STEP)
        self._overhangs[span] = UNKNOWN
        self._bumps.append(point)

    def follow(self, jump: Pose, robot: Array) -> None:
        """SLAM has moved the map around the robot. How it moved further off is not known, so
        obstacles there are dropped, and the camera sees them again in time."""
        self.floor.follow(jump, robot)
        self._woke = None if self._woke is None else jump.apply(self._woke)
        self._scans.clear()
        self._stood = deque(map(jump.apply, self._stood), self._stood.maxlen)
        self._bumps = deque(map(jump.apply, self._bumps), self._bumps.maxlen)
        if self._layout is not None:
            moved = self._layout.moved(jump)
            # Not around its corners, or it would grow with every turn.
            known = moved.centres(*np.nonzero(self._looked | self._was_open))
            self._relay(moved, Grid.around(np.vstack([known, robot]), BORDER))
            self._depth[self._layout.ranges_from(robot) > MAX_DEPTH] = 0

    def snapshot(self, today: Grid, scan: Scan, robot: Array, reach: float) -> Snapshot:
        whole = self._cover(np.vstack([today.corners, robot]))
        span = np.s_[0:, 0:] if math.isinf(reach) else whole.span(robot, reach)
        layout, depth, was_open = whole.part(span), self._depth[span], self._was_open[span]
        reach = math.inf if layout.cells.shape == whole.cells.shape else reach
        grid = layout.holding(today.onto(layout))
        mapped = grid.cells == OCCUPIED
        # A map is slow to show a door that has just moved, or never does.
        self._confirmed(scan, today).draw(grid)
        legs, maybe_people = self._people.take_out(grid, layout.holding(mapped), scan)
        cleared = mapped & (grid.cells == FREE)
        for leg in legs:
            self._forget_body(whole, leg)
        depth[layout.span(robot, self._radius / 2)] = 0  # or a wrong mark would trap it
        floor = self._floor_votes(layout, robot)
        solid, drops = self._solid(grid, depth, self._overhangs[span]), dilate(floor < 0)
        grid.cells[solid | drops] = OCCUPIED
        # What stands tall on floor that has been seen may be a person, and is worth another look.
        may_go = (floor > 0) & (self._heights[span] > KNEE / HEIGHT_STEP)
        forbidden = (solid & ~may_go & (self._overhangs[span] == UNKNOWN)) | drops
        nearby = grid.span(robot, MAX_DEPTH)
        was_open[nearby][self._roomy(grid.cells[nearby])] = 1
        barred = self._bar(grid, was_open)
        unseen = grid.cells == UNKNOWN
        if self._remembered is not None:
            np.copyto(grid.cells, self._remembered.onto(layout), where=unseen)
        self._glaze(grid, scan, barred)
        underfoot = grid.cells[grid.span(robot, self._radius / 2)]
        underfoot[:] = FREE
        if self.keep_out is not None:
            zones = self.keep_out.onto(layout) == OCCUPIED
            grid.cells[zones] = OCCUPIED
            forbidden = forbidden | dilate(zones, math.ceil(self._radius / layout.resolution) + 1)
        costmap, clearance = Costmap.inflate(grid, self._radius, robot)
        self._keep_way_back(costmap, clearance, robot)
        # A saved map's walls are smeared, so a gap between them may be wider than it looks.
        narrowed = unseen & (grid.cells == FREE) & (clearance > self._radius / 2)
        openable = (was_open.view(bool) | narrowed) & ~forbidden
        walls = self._walls[span].view(bool) & dilate(grid.cells != FREE, 2)  # and not people
        looked = self._looked[span].view(bool)
        layers = (openable, barred, walls, looked, self._looked_closely_at[span], floor, cleared)
        return Snapshot(grid, costmap, clearance, *layers, legs, maybe_people, scan.stamp, reach)

    def footing(self, snapshot: Snapshot, robot: Array) -> Footing:
        woke = robot if self._woke is None else self._woke
        blind = float(np.median(self._blind)) if self._blind else math.inf
        return footing(snapshot.grid, snapshot.floor, snapshot.clearance, robot, woke, blind)

    def _confirmed(self, scan: Scan, today: Grid) -> Scan:
        """Without the far returns from open floor that a scan from elsewhere does not share."""
        if not self._scans or norm(scan.origin - self._scans[-1].origin) > OTHER_VIEWPOINT:
            self._scans.append(scan)
        others = [one for one in self._scans if norm(scan.origin - one.origin) > OTHER_VIEWPOINT]
        if not others:
            return scan
        new = (today.at(scan.ends) == FREE) & (norm(scan.ends - scan.origin) > STRIKES_BEYOND)
        return replace(scan, hit=scan.hit & (~new | (abs(others[-1].beyond(scan.ends)) < 0.1)))

    def _solid(self, grid: Grid, votes: Array, overhangs: Array) -> Array:
        """An edge is left to the lidar, which places it better. A body goes with its legs."""
        from_lidar = distance_from(grid.cells == OCCUPIED, grid.resolution)
        votes = votes * ((overhangs == UNKNOWN) | (100 * (from_lidar - EDGE) < overhangs))
        solid = (votes >= obstacles.SOLID) & (from_lidar > EDGE)
        for bump in (one for one in self._bumps if grid.contains(one)):
            span = grid.span(bump, grid.resolution)
            solid[span] |= votes[span] >= obstacles.SOLID
        return solid | ((votes > 0) & (grid.cells == UNKNOWN))

    def _keep_way_back(self, costmap: Costmap, clearance: Array, robot: Array) -> None:
        """The gap that the robot has just come through stays open, if only the pose has shifted."""
        if not self._stood or norm(robot - self._stood[-1]) > EDGE:
            self._stood.append(robot)
        way = densify(np.array([*self._stood, robot]), costmap.grid.resolution / 2)
        cells = costmap.grid.index(way[costmap.grid.contains(way)])
        shut = np.isinf(costmap.cost[cells]) & (clearance[cells] > self._radius - SHIFT)
        costmap.cost[cells] = np.where(shut, LAST_RESORT, costmap.cost[cells])

    def _forget_body(self, layout: Grid, leg: Array) -> None:
        span = layout.span(leg, OVERHANG + EDGE)
        reach = OVERHANG + EDGE * (self._overhangs[span] != UNKNOWN)
        over_it = layout.part(span).ranges_from(leg) < reach
        self._depth[span][over_it & (self._heights[span] * HEIGHT_STEP > KNEE)] = 0

    def _floor_votes(self, layout: Grid, robot: Array) -> Array:
        self.floor.stand_on(robot, self._radius)
        votes = self.floor.votes(layout)
        if self._remembered_floor is not None:
            votes += self._remembered_floor.onto(layout, 0)
        return votes

    def _bar(self, grid: Grid, was_open: Array) -> Array:
        """Shuts each remembered barrier, unless it has been seen today."""
        barred = np.zeros(grid.cells.shape, bool)
        for barrier in (one for one in self.barriers if grid.contains(one.xy)):
            barred[grid.span(barrier.xy, BARRIER_WIDTH / 2)] = True
            across = barrier.apply(np.array([[0, -0.5], [0, 0.5]]) * BARRIER_WIDTH)
            leaf = grid.index(densify(across, grid.resolution / 2))
            grid.cells[leaf] = np.where(grid.cells[leaf] == UNKNOWN, OCCUPIED, grid.cells[leaf])
            way = barrier.apply(np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]]) * (0.5, 0.05))
            grid.holding(was_open).fill(way, 1)
        return barred

    def _glaze(self, grid: Grid, scan: Scan, barred: Array) -> None:
        """Glass is tried where no other way is known, like a locked door: it may be a door."""
        if not self.glazing.panes:
            return
        panes = self.glazing.cells(grid, scan)
        grid.cells[panes] = OCCUPIED
        barred |= dilate(panes, math.ceil(self._radius / grid.resolution) + 1)

    def _roomy(self, cells: Array) -> Array:
        closed = np.pad(cells != FREE, 1, constant_values=True)
        return distance_from(closed)[1:-1, 1:-1] > self._radius + 0.1

    def _cover(self, points: Array) -> Grid:
        """Grows the layers until they hold `points` and a border."""
        old = self._layout
        wanted = np.vstack([points - BORDER, points + BORDER])
        if old is not None and old.contains(wanted).all():
            return old
        old = old or Grid.around(points[:1]).part((slice(0, 1), slice(0, 1)))
        self._relay(old, layout := old.grown(wanted, 1.0))
        return layout

    def _relay(self, old: Grid, layout: Grid) -> None:
        self._layout = layout
        self._depth = old.holding(self._depth).onto(layout, 0)
        self._heights = old.holding(self._heights).onto(layout, 0)
        self._overhangs = old.holding(self._overhangs).onto(layout, 0)
        self._walls = old.holding(self._walls).onto(layout, 0)
        self._was_open = old.holding(self._was_open).onto(layout, 0)
        self._looked = old.holding(self._looked).onto(layout, 0)
        self._looked_closely_at = old.holding(self._looked_closely_at).onto(layout, NEVER)
