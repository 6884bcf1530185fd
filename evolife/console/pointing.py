"""A click on the map as an answer. A planner gets it in words, like any other."""

import math
from contextlib import suppress
from itertools import pairwise

import numpy as np
import shapely

from evolife.errors import Failure
from evolife.geometry import Array, heading, norm, wrap
from evolife.waypoints.goals import Goal
from evolife.waypoints.service import Waypoints

HOUR = math.tau / 12
HERE = 0.6  # metres


def directions_to(point: Array, waypoints: Waypoints) -> str:
    pose = waypoints.overview().pose
    if pose.distance_to(point) < HERE:
        return "You're there already."
    way = np.array([pose.xy, point])
    with suppress(Failure):
        way = np.vstack([pose.xy, waypoints.route(Goal(point[None])).points, point])
    facing, legs = pose.yaw, []
    for start, end in pairwise(np.array(shapely.LineString(way).simplify(0.4).coords)):
        hours = round(wrap(heading(end - start) - facing) / HOUR)
        facing += hours * HOUR
        turn = f"turn to {-hours % 12} o'clock and go" if hours else "go straight ahead for"
        legs.append(f"{turn} {norm(end - start):.1f} metres")
    return f"{', then '.join(legs).capitalize()}."
