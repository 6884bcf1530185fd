"""The cameras that a simulated robot can carry."""

import math
from dataclasses import dataclass

import numpy as np

from evolife.geometry import Array
from evolife.perception.frame import Lens

WIDTH, HEIGHT = 320, 240


@dataclass(frozen=True)
class Camera:
    height: float
    degrees_wide: float

    @property
    def radians_wide(self) -> float:
        return math.radians(self.degrees_wide)

    @property
    def lens(self) -> Lens:
        focal = round(WIDTH / 2 / math.tan(self.radians_wide / 2), 6)
        return Lens(focal, focal, (WIDTH - 1) / 2, (HEIGHT - 1) / 2)

    @property
    def mount(self) -> Array:
        """Its optical frame on the base. It looks straight ahead."""
        return np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, self.height], [0, 0, 0, 1.0]])


MAST = Camera(1.1, 90)
CAMERAS = {"mast": MAST, "turtlebot4": Camera(0.244, 69)}
