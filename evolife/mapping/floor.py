"""Where the camera has seen floor, and where a drop. A lidar sees neither."""

import cv2
import numpy as np

from evolife.geometry import Array, Pose
from evolife.mapping.grid import UNKNOWN, Grid
from evolife.perception.frame import MAX_DEPTH

FLOOR, BLANK, DROP = 0, 50, 100  # BLANK was in plain view and gave no depth, as gloss does
NEAR = 2.6  # metres, within which a view counts for more
NEAR_VOTES, FAR_VOTES, MOST_VOTES = 6, 2, 11
SMALLEST_DROP = np.ones((3, 3), np.uint8)  # cells. Less is noise
HOLES = np.ones((5, 5), np.uint8)  # cells without depth, which a drop is taken to go on through


def kinds_of(votes: Array) -> Array:
    return np.where(votes > 0, FLOOR, np.where(votes < 0, DROP, UNKNOWN)).astype(np.int8)


def votes_of(kinds: Array) -> Array:
    """For what was seen on another day, which one near view of today's outweighs."""
    return (kinds == FLOOR) * np.int8(1) - (kinds == DROP) * np.int8(NEAR_VOTES // 2)


class FloorMap:
    """Votes for each cell: above 0 for floor, below for a drop. Later views outvote earlier."""

    def __init__(self) -> None:
        self._votes: Grid | None = None

    def add(self, seen: Grid, robot: Array, radius: float) -> None:
        """A frame's floor, and that which the robot stands on."""
        self._cover(np.vstack([seen.corners, robot - 1, robot + 1]))
        assert self._votes
        window = self._votes.part(self._votes.span(seen.corners))
        kinds, votes = seen.onto(window), window.cells
        weights = np.where(
            window.ranges_from(robot) < NEAR, np.int8(NEAR_VOTES), np.int8(FAR_VOTES)
        )
        if (drop := kinds == DROP).any():
            whole = cv2.morphologyEx(drop.view(np.uint8), cv2.MORPH_CLOSE, HOLES)
            drop = cv2.morphologyEx(whole, cv2.MORPH_OPEN, SMALLEST_DROP).view(bool)
        floor = (kinds == FLOOR) & ~drop
        votes += weights * floor - weights * drop
        # Blank floor has the one vote that anything else outweighs, and a tie goes to the drop.
        votes[(votes == 0) & drop] = -1
        votes[(votes == 0) & (floor | (kinds == BLANK))] = 1
        np.clip(votes, -MOST_VOTES, MOST_VOTES, out=votes)
        self.stand_on(robot, radius)

    def stand_on(self, robot: Array, radius: float) -> None:
        self._cover(np.array([robot - 1, robot + 1]))
        assert self._votes
        window = self._votes.part(self._votes.span(robot, radius))
        window.cells[(window.ranges_from(robot) < radius) & (window.cells == 0)] = 1

    def assume(self, cells: Grid, kind: int) -> None:
        """Floor or a drop in the unseen cells of a mask, until they are seen."""
        self._cover(cells.corners)
        assert self._votes
        window = self._votes.part(self._votes.span(cells.corners))
        meant = cells.holding(cells.cells.view(np.uint8)).onto(window, 0) > 0
        window.cells[meant & (window.cells == 0)] = 1 if kind == FLOOR else -1

    def follow(self, jump: Pose, robot: Array) -> None:
        """SLAM has moved the map around the robot. Floor further off may have moved otherwise."""
        if self._votes:
            moved = self._votes.moved(jump)
            moved.cells[(moved.cells > 0) & (moved.ranges_from(robot) > MAX_DEPTH)] = 0
            layout = Grid.around(np.vstack([moved.centres(*np.nonzero(moved.cells)), robot]), 1.0)
            self._votes = layout.holding(moved.onto(layout, 0))

    def votes(self, layout: Grid) -> Array:
        return self._votes.onto(layout, 0) if self._votes else np.zeros_like(layout.cells)

    @property
    def grid(self) -> Grid | None:
        """Of the votes."""
        return self._votes

    def _cover(self, points: Array) -> None:
        old = self._votes
        if old is None or not old.contains(points).all():
            layout = old.grown(points, 3.0) if old else Grid.around(points, 3.0)
            votes = old.onto(layout, 0) if old else np.zeros_like(layout.cells)
            self._votes = layout.holding(votes)
