"""Blacking out what a camera sees of private zones, before a picture goes anywhere."""

from dataclasses import dataclass, field, replace

import cv2
import numpy as np
import shapely

from evolife.geometry import Array
from evolife.perception.frame import Frame
from evolife.perception.objects import Sighting

COLUMNS = 64
FAR = 100.0  # metres, for a pixel with no depth
MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class Veil:
    outlines: list[Array] = field(default_factory=list)
    everything: bool = False  # there are private zones, and the robot cannot tell where

    def hides(self, sighting: Sighting) -> bool:
        """Signs stay: they hang outside, and tell one floor from another."""
        inside = (
            shapely.contains_xy(shapely.Polygon(o), *sighting.body.centre) for o in self.outlines
        )
        return sighting.label != "sign" and (self.everything or any(inside))

    def over(self, frame: Frame) -> Frame:
        """Hides each pixel whose ray reaches a zone. Depth stays, for it keeps the robot safe."""
        if self.everything:
            return replace(frame, rgb=np.zeros_like(frame.rgb))
        if not self.outlines:
            return frame
        zones = shapely.union_all([shapely.Polygon(one).buffer(MARGIN) for one in self.outlines])
        step = max(frame.depth.shape[1] // COLUMNS, 1)
        # Each sample takes the furthest pixel about it, so nothing slips through a narrow gap.
        reach = np.where(frame.depth > 0, frame.depth, np.float32(FAR))
        reach = cv2.dilate(reach, np.ones((2 * step + 1,) * 2))[::step, ::step]
        rows, columns = np.indices(reach.shape) * step
        ends = frame.unproject(columns, rows, reach)[..., :2].reshape(-1, 2)
        rays = shapely.linestrings(
            np.stack([np.broadcast_to(frame.camera[:2, 3], ends.shape), ends], 1)
        )
        shapely.prepare(zones)
        hidden = shapely.intersects(zones, rays).reshape(reach.shape).astype(np.uint8)
        hidden = np.kron(cv2.dilate(hidden, np.ones((3, 3))), np.ones((step, step), np.uint8))
        height, width = frame.depth.shape
        return replace(frame, rgb=frame.rgb * (1 - hidden[:height, :width, None]))
