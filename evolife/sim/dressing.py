"""Fitting a furniture model into an object's box."""

import math
from dataclasses import dataclass

import numpy as np
import shapely

from evolife.geometry import Pose
from evolife.sim.catalogue import Catalogue, Model
from evolife.sim.floorplan import FloorPlan
from evolife.sim.world import Object

FACING_A_WALL = 1.0  # as bad as this much distortion
FRONT_ROOM = 0.45  # metres


@dataclass(frozen=True)
class Fitting:
    model: Model
    pose: Pose  # its front is along +y
    size: tuple[float, float, float]


def fit(thing: Object, catalogue: Catalogue, plan: FloorPlan) -> Fitting | None:
    """The model and the quarter turn that stretch least, and do not face a wall."""
    best, least = None, math.inf
    length, width, height = thing.size
    for quarter in range(4):
        pose = Pose(*thing.at, math.radians(thing.heading + 90 * quarter))
        size = (width, length, height) if quarter % 2 else thing.size
        ahead = shapely.LineString(pose.apply([[0, size[1] / 2], [0, size[1] / 2 + FRONT_ROOM]]))
        cramped = FACING_A_WALL * plan.walls.intersects(ahead) + 0.1 * bool(quarter)
        for model in catalogue.models(thing.kind):
            stretch = np.log(np.divide(size, model.size))
            cost = np.ptp(stretch) + 0.5 * abs(stretch.mean()) + cramped
            if cost < least:
                best, least = Fitting(model, pose, size), cost
    return best
