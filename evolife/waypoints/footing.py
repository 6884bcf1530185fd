"""Floor near the robot that has not been seen, and where a flight of stairs could go down."""

from dataclasses import dataclass

import numpy as np

from evolife.geometry import Array
from evolife.mapping.grid import FREE, Grid, dilate, distance_from, regions

# Metres.
REACH = 4.5
HALF_A_FLIGHT = 0.45  # stairs are no narrower, so a smaller patch between seen floor is floor
CLEAR_MIDDLE = 0.15  # the middle of a flight is at least this far from a wall
FLIGHT = 1.3  # how far a drop that is seen in part is taken to go on


@dataclass(frozen=True, eq=False)
class Footing:
    """Masks in the layout of `grid`, which is the part `span` of the working map."""

    grid: Grid
    span: tuple[slice, slice]
    middles: Array  # where the middle of a flight could lie
    doubtful: Array  # what any such flight would cover, and the brinks
    brinks: Array  # unseen floor that adjoins a drop
    from_drop: Array  # metres
    blind: float  # metres within which the camera sees no floor

    def is_doubtful(self, points: Array) -> Array:
        return self.grid.holding(self.doubtful).at(points, False).astype(bool)


def footing(
    whole: Grid, votes: Array, clearance: Array, robot: Array, woke: Array, blind: float
) -> Footing:
    """`votes` are a FloorMap's. No camera sees the floor around `woke`, so that must be trusted."""
    span = whole.span(robot, REACH)
    grid, votes = whole.part(span), votes[span]
    unseen, from_drop = (votes == 0) & (grid.cells == FREE), distance_from(votes < 0)
    middles = unseen & (distance_from(votes > 0) > HALF_A_FLIGHT) & (clearance[span] > CLEAR_MIDDLE)
    middles &= grid.ranges_from(woke) > blind
    brinks = np.zeros_like(unseen)
    if (votes < 0).any():
        # Thin slivers are the shadows of edges, and join nothing.
        patches = regions(dilate(~dilate(votes > 0)) & unseen & (from_drop < FLIGHT))
        brinks = np.isin(patches, patches[from_drop < 3 * grid.resolution]) & (patches > 0)
    doubtful = (unseen & (distance_from(middles) < HALF_A_FLIGHT)) | brinks
    return Footing(grid, span, middles, doubtful, brinks, from_drop, blind)
