"""Where routes take there to be glass: the remembered panes, and a little beyond them."""

from evolife.geometry import Array, Pose
from evolife.mapping import glass
from evolife.mapping.grid import Grid
from evolife.mapping.scan import Scan

GOES_ON = (-0.6, -0.3, 0.0, 0.3, 0.6)  # metres along a pane, from a glint on it


class Glazing:
    """Glass is supposed to go on, or routes would try round each new inch of it. A supposition
    stands until it is disproved, and is then not made again, so that routes do not flip."""

    def __init__(self) -> None:
        self.panes: list[Pose] = []
        self._supposed: list[Pose] = []
        self._disproved: list[Pose] = []

    def remember(self, panes: list[Pose]) -> None:
        """Suppositions go with their panes, as when those are forgotten or the frame moves."""
        self.panes, reach = panes, glass.NEIGHBOURS + max(GOES_ON)
        for poses in (self._supposed, self._disproved):
            poses[:] = [pose for pose in poses if (glass.offsets(pose, panes) < reach).any()]

    def cells(self, grid: Grid, scan: Scan) -> Array:
        self._suppose(scan)
        return glass.cells([*self.panes, *self._supposed], grid)

    def _suppose(self, scan: Scan) -> None:
        for pane in [pane for pane in self._supposed if glass.is_gone(pane, scan)]:
            self._supposed.remove(pane)
            self._disproved.append(pane)
        for glint in glass.glints(scan):
            if (glass.offsets(glint, self.panes) < glass.NEIGHBOURS).any():
                for pane in (glint @ Pose(0, along) for along in GOES_ON):
                    settled = glass.offsets(pane, self._supposed + self._disproved)
                    if not (settled < glass.HALF_PANE).any():
                        self._supposed.append(pane)
