"""The keep-out mask that goes to Nav2's planner. Our own routes never read it."""

from collections.abc import Callable

import numpy as np

from evolife.geometry import Pose
from evolife.mapping import glass
from evolife.mapping.grid import FREE, OCCUPIED, Grid
from evolife.mapping.masks import inflated, union


class Nav2Mask:
    """Composes all that Nav2 must avoid and cannot sense, as a mask for its KeepoutFilter."""

    def __init__(self, radius: float, on_mask: Callable[[Grid], None] | None) -> None:
        self._radius, self._on_mask = radius, on_mask
        self._zones: Grid | None = None
        self._unsensed: Grid | None = None

    def set_zones(self, mask: Grid) -> None:
        self._zones = mask
        self._compose()

    def set_unsensed(self, drops: Callable[[Pose], Grid], panes: list[Pose], robot: Pose) -> None:
        """The drops and the glass around the robot. Nav2 is sent only short legs."""
        if self._on_mask is None:
            return
        mask, before = drops(robot), self._unsensed
        mask.cells[glass.cells(panes, mask)] = OCCUPIED
        # Nav2 plans no way out of its mask, and a pose errs by more than a cell.
        mask.cells[mask.ranges_from(robot.xy) < self._radius + 2 * mask.resolution] = FREE
        self._unsensed = union([mask])
        if before or self._unsensed:
            self._compose()

    def _compose(self) -> None:
        if self._on_mask is None or self._zones is None:
            return
        # Nav2 applies filters after inflation, so a mask as drawn binds only the robot's centre.
        # The rest is UNKNOWN, since the filter turns unknown floor free wherever a mask is FREE.
        mask = self._zones
        if self._unsensed:
            mask = mask.grown(self._unsensed.corners, 0.0)
            mask = mask.holding(np.maximum(mask.cells, self._unsensed.onto(mask)))
        self._on_mask(inflated(mask, self._radius))
