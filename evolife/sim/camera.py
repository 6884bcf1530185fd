"""The cameras that a simulated robot can carry."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from evolife.config import Config
from evolife.geometry import Array
from evolife.perception.frame import Lens

PLAIN_WIDTH = 320


@dataclass(frozen=True)
class Camera:
    height: float
    degrees_wide: float
    columns: int = PLAIN_WIDTH

    @property
    def rows(self) -> int:
        return self.columns * 3 // 4

    @property
    def radians_wide(self) -> float:
        return math.radians(self.degrees_wide)

    @property
    def lens(self) -> Lens:
        focal = round(self.columns / 2 / math.tan(self.radians_wide / 2), 6)
        return Lens(focal, focal, (self.columns - 1) / 2, (self.rows - 1) / 2)

    @property
    def mount(self) -> Array:
        """Its optical frame on the base. It looks straight ahead."""
        return np.array([[0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, self.height], [0, 0, 0, 1.0]])

    def mount_tilted(self, droop: float, lean: float) -> Array:
        """The same, so many radians further down, and to its right."""
        tilt = np.eye(4)
        tilt[:3, :3] = Rotation.from_euler("XZ", [-droop, lean]).as_matrix()
        return self.mount @ tilt

    def for_run(self, config: Config) -> "Camera":
        """Twice as sharp where a model will look at furniture."""
        looked_at = config.detector == "owl" or config.planner.name == "llm"
        return replace(self, columns=2 * PLAIN_WIDTH) if looked_at and config.furniture else self


MAST = Camera(1.1, 90)
CAMERAS = {"mast": MAST, "turtlebot4": Camera(0.244, 69)}
