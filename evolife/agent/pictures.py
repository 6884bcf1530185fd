"""Pictures for a planner. Each knows which pixel of which view every one of its own came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from evolife import jpeg
from evolife.errors import Failure
from evolife.geometry import Array
from evolife.perception.frame import Box
from evolife.perception.service import View

WIDTH = 640
PANORAMA_TILE = 400
Source = Callable[[float, float], tuple[View, float, float]]


@dataclass(frozen=True, eq=False)
class Picture:
    id: str
    caption: str
    image: Array
    source: Source | None = None  # None for a map, which has no depth
    words: str = ""  # for a model that is not shown it

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    @cached_property
    def encoded(self) -> bytes:
        return jpeg.encode(self.image)

    @property
    def title(self) -> str:
        return "{}, {}, {}x{} pixels".format(self.id, self.caption, *self.size)

    def check(self, x: float, y: float) -> None:
        width, height = self.size
        if not (0 <= x <= width and 0 <= y <= height):
            raise Failure("invalid", f"({x}, {y}) is outside {self.id}, which is {width}x{height}.")

    def trace_back(self, x: float, y: float) -> tuple[View, float, float]:
        """The view that a point of this picture came from, and the point in its frame."""
        if self.source is None:
            raise Failure("invalid", f"{self.id} has no depth. Use a camera picture from observe.")
        self.check(x, y)
        return self.source(x, y)

    def trace_box(self, left: float, top: float, right: float, bottom: float) -> tuple[View, Box]:
        if right <= left or bottom <= top:
            raise Failure("invalid", "A box is [left, top, right, bottom], in that order.")
        view, x0, y0 = self.trace_back(left, top)
        self.check(right, bottom)
        other, x1, y1 = self.trace_back(max(right - 1e-3, left), max(bottom - 1e-3, top))
        if other is not view:
            raise Failure("invalid", "The box spans two views of the panorama. Keep it in one.")
        return view, Box(int(x0), int(y0), int(x1) + 1, int(y1) + 1)


def resized(image: Array, width: int) -> Array:
    height = max(1, round(image.shape[0] * width / image.shape[1]))
    method = cv2.INTER_AREA if width < image.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(image, (width, height), interpolation=method)


def tiled(views: Sequence[View], tile: int) -> Source:
    """The source of a picture that shows `views` side by side, each `tile` pixels wide."""

    def source(x: float, y: float) -> tuple[View, float, float]:
        index = min(int(x // tile), len(views) - 1)
        scale = views[index].frame.rgb.shape[1] / tile
        return views[index], (x - index * tile) * scale, y * scale

    return source


def processed(picture: Picture, new_id: str, crop: Box, zoom: float, enhance: bool) -> Picture:
    image = picture.image[crop.top : crop.bottom, crop.left : crop.right]
    zoom = min(zoom, 2 * WIDTH / max(image.shape))
    image = resized(image, max(1, round(image.shape[1] * zoom)))
    scale = image.shape[1] / (crop.right - crop.left)
    if enhance:
        lab = cv2.cvtColor(image, cv2.COLOR_RGB2LAB)
        lab[..., 0] = cv2.createCLAHE(3.0).apply(np.ascontiguousarray(lab[..., 0]))
        image = cv2.cvtColor(lab, cv2.COLOR_LAB2RGB)

    def source(x: float, y: float) -> tuple[View, float, float]:
        return picture.trace_back(crop.left + x / scale, min(crop.top + y / scale, crop.bottom))

    return Picture(new_id, f"{picture.id}, processed", image, source if picture.source else None)
