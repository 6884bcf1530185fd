"""The grid that routes are planned on: today's map, the remembered one, depth and the last scan."""

import math
from dataclasses import dataclass

import numpy as np

from evolife.geometry import Array, Pose, densify
from evolife.mapping.costmap import Costmap
from evolife.mapping.grid import FREE, OCCUPIED, SHUT, UNKNOWN, Grid, dilate, distance_from
from evolife.mapping.scan import Scan
from evolife.perception.coverage import LOW, TALL
from evolife.perception.frame import MAX_DEPTH
from evolife.perception.service import Keyframe
from evolife.waypoints.glazing import Glazing

BORDER = 2.0  # unknown floor kept around the maps, so that a goal just beyond them has a route
BLIND_SPOT = 1.3  # the floor this near is below the camera's view, and counts as looked at
CLOSE_LOOK = 2.5
BARRIER_WIDTH = 2.0
NEVER = -1.0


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
    reach: float  # it holds the floor this near to the robot, and all of it if that is infinite

    def thinned(self, step: int) -> "Snapshot":
        """With every so many cells."""
        every = np.s_[::step, ::step]
        layers = {k: v[every].copy() for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        grid = self.grid.coarser(step)
        costmap = Costmap(grid, self.costmap.cost[every].copy())
        return Snapshot(grid, costmap, reach=self.reach, **layers)


class WorkingMap:
    def __init__(self, radius: float) -> None:
        self._radius = radius
        self.barriers: list[Pose] = []  # remembered, each with x running through it
        self.glazing = Glazing()
        self.keep_out: Grid | None = None
        self._layout: Grid | None = None
        self._remembered: Grid | None = None
        self._depth = np.zeros((1, 1), np.uint8)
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

    def add(self, keyframe: Keyframe) -> None:
        layout = self._cover(keyframe.seen.corners)
        robot = keyframe.frame.pose.xy
        span = layout.span(np.vstack([keyframe.seen.corners, robot]), BLIND_SPOT)
        window = layout.part(span)
        seen = keyframe.seen.onto(window)
        ranges = window.ranges_from(robot)
        looked = (seen != UNKNOWN) | (ranges < BLIND_SPOT)
        for layer, kind in ((self._depth, LOW), (self._walls, TALL)):
            layer[span][seen == FREE] = 0
            layer[span][(seen == kind) | (seen == OCCUPIED)] = 1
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
        self._depth[layout.span(point, layout.resolution)] = 1

    def follow(self, jump: Pose, robot: Array) -> None:
        """SLAM has moved the map around the robot. How it moved further off is not known, so
        obstacles there are dropped, and the camera sees them again in time."""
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
        scan.draw(grid)  # a map is slow to show a door that has just moved, or never does
        # Depth keeps only what the lidar misses, since the lidar is far quicker to clear a cell.
        depth[dilate(grid.cells == OCCUPIED)] = 0
        depth[layout.span(robot, self._radius / 2)] = 0  # or a wrong mark would trap it
        forbidden = depth.view(bool)
        grid.cells[forbidden] = OCCUPIED
        nearby = grid.span(robot, MAX_DEPTH)
        was_open[nearby][self._roomy(grid.cells[nearby])] = 1
        barred = self._bar(grid, was_open)
        if self._remembered is not None:
            np.copyto(grid.cells, self._remembered.onto(layout), where=grid.cells == UNKNOWN)
        self._glaze(grid, scan, barred)
        underfoot = grid.cells[grid.span(robot, self._radius / 2)]
        underfoot[:] = FREE
        if self.keep_out is not None:
            zones = self.keep_out.onto(layout) == OCCUPIED
            grid.cells[zones] = OCCUPIED
            forbidden = forbidden | dilate(zones, math.ceil(self._radius / layout.resolution) + 1)
        costmap, clearance = Costmap.inflate(grid, self._radius, robot)
        openable = was_open.view(bool) & ~forbidden
        walls, looked = self._walls[span].view(bool), self._looked[span].view(bool)
        layers = (openable, barred, walls, looked, self._looked_closely_at[span])
        return Snapshot(grid, costmap, clearance, *layers, reach)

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
        self._walls = old.holding(self._walls).onto(layout, 0)
        self._was_open = old.holding(self._was_open).onto(layout, 0)
        self._looked = old.holding(self._looked).onto(layout, 0)
        self._looked_closely_at = old.holding(self._looked_closely_at).onto(layout, NEVER)
