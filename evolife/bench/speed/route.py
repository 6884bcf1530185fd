"""Routes across a large floor, beside scikit-image's search of the same costs."""

from pathlib import Path

import numpy as np
from skimage.graph import route_through_array

from evolife.bench.scoring import Record
from evolife.bench.speed.floors import surveyed
from evolife.bench.speed.timing import Disagreement, row, timed
from evolife.bench.suites.offices import office_floor
from evolife.config import RobotConfig
from evolife.errors import InputError
from evolife.geometry import length
from evolife.mapping.costmap import Costmap
from evolife.mapping.grid import FREE, Grid, regions
from evolife.mapping.paths import quickly
from evolife.mapping.ros_map import read_map
from evolife.sim.floorplan import FloorPlan

WILLOW = 4.3  # Willow Garage's map covers so many of our office floors
DETOUR = 1.1  # the most that any one route may be longer


def time_routes(count: int, seed: int, map_file: Path | None) -> list[Record]:
    grid, cost = _costs(seed, map_file)
    parts = regions(np.isfinite(cost))
    if not parts.any():
        raise InputError(f"{map_file} has no free floor that a robot fits on.")
    cells = np.argwhere(parts == 1 + np.bincount(parts.ravel())[1:].argmax())
    ours: list[float] = []
    theirs: list[float] = []
    lengths = []
    for first, last in np.random.default_rng(abs(seed)).choice(cells, (count, 2)):
        with timed(ours):
            end = np.zeros(cost.shape, bool)
            end[tuple(last)] = True
            path = quickly(Costmap(grid, cost), grid.centres(*first), end)
        with timed(theirs):
            steps, _ = route_through_array(cost, first, last)
        if path is None:
            raise Disagreement(f"We found no route from cell {first} to cell {last}.")
        lengths.append((length(path), length(grid.centres(*np.array(steps).T))))
    metres, baseline_metres = np.array(lengths).T
    if metres.sum() > baseline_metres.sum() or (metres > DETOUR * baseline_metres).any():
        raise Disagreement("Our routes are longer than scikit-image's.")
    means = {"ours_metres": metres.mean(), "baseline_metres": baseline_metres.mean()}
    more = {name: round(float(mean), 2) for name, mean in means.items()} | {"cells": cost.size}
    return [row("route", ours, "scikit-image's route_through_array", theirs) | more]


def _costs(seed: int, map_file: Path | None) -> tuple[Grid, np.ndarray]:
    """At the working map's resolution, and over known floor only."""
    if map_file:
        source = read_map(map_file).trimmed()
        layout = Grid.around(source.corners)
        grid = layout.holding(source.onto(layout))
    else:
        grid = surveyed(FloorPlan(office_floor(f"route-{seed}", WILLOW)))
    costmap, _ = Costmap.inflate(grid, RobotConfig().radius, grid.origin.xy)
    return grid, np.where(grid.cells == FREE, costmap.cost, np.inf)
