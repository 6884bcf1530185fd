"""The keep-out mask that goes to Nav2's planner. Our own routes never read it."""

from collections.abc import Callable

from evolife.mapping.grid import Grid
from evolife.mapping.masks import inflated


class Nav2Mask:
    """Composes all that Nav2 must avoid and cannot sense, as a mask for its KeepoutFilter."""

    def __init__(self, radius: float, on_mask: Callable[[Grid], None] | None) -> None:
        self._radius, self._on_mask = radius, on_mask
        self._zones: Grid | None = None

    def set_zones(self, mask: Grid) -> None:
        self._zones = mask
        self._compose()

    def _compose(self) -> None:
        if self._on_mask is None or self._zones is None:
            return
        # Nav2 applies filters after inflation, so a mask as drawn binds only the robot's centre.
        # The rest is UNKNOWN, since the filter turns unknown floor free wherever a mask is FREE.
        self._on_mask(inflated(self._zones, self._radius))
