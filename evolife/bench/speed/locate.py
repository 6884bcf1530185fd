"""Waking up in one of four saved floors, beside an exhaustive correlation of the same scans."""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing

import numpy as np
import shapely
from scipy import fft

from evolife.bench.scoring import Record
from evolife.bench.speed.floors import surveyed
from evolife.bench.speed.timing import Disagreement, row, timed
from evolife.bench.suites.offices import office_floor
from evolife.geometry import Array, Pose
from evolife.mapping.evidence import Evidence
from evolife.mapping.grid import OCCUPIED, Grid, distance_from
from evolife.mapping.matching import Matcher, locate
from evolife.mapping.scan import Scan, thinned
from evolife.sim.floorplan import FloorPlan
from evolife.sim.simulator import Simulator

FLOORS = 4
DRIVE, SCANS = 4.0, 9
CELL, TURN = 0.1, math.radians(2)
RIGHT = (0.3, math.radians(5))
Found = tuple[int, Pose] | None


def time_locating(count: int, seed: int) -> list[Record]:
    plans = [FloorPlan(office_floor(f"locate-{seed}-{number}")) for number in range(FLOORS)]
    maps = dict(enumerate(map(surveyed, plans)))
    ours: list[float] = []
    theirs: list[float] = []
    tally = dict.fromkeys(("ours_right", "ours_wrong", "baseline_right", "baseline_wrong"), 0)
    for floor, truth, scans in _wake_ups(plans, count, np.random.default_rng(abs(seed))):
        with timed(ours):
            found = locate(Evidence(scans), {key: Matcher(grid) for key, grid in maps.items()})
        with timed(theirs):
            best = _exhaustively(scans, maps)
        for who, answer in ("ours", found and (found[0], found[1].transform)), ("baseline", best):
            if answer:
                right = answer[0] == floor and answer[1].near(truth, *RIGHT)
                tally[f"{who}_{'right' if right else 'wrong'}"] += 1
    if tally["ours_wrong"] > tally["baseline_wrong"]:
        raise Disagreement("We placed the robot wrongly more often than the baseline did.")
    baseline = "exhaustive FFT correlation at 0.1 m and 2 degrees"
    return [row("locate", ours, baseline, theirs) | {"wake_ups": count} | tally]


def _wake_ups(
    plans: list[FloorPlan], count: int, rng: np.random.Generator
) -> Iterator[tuple[int, Pose, list[Scan]]]:
    """A floor, where a straight drive in it ended, and its scans as seen from there."""
    for floor, plan in enumerate(plans):
        with closing(Simulator(plan.world)) as simulator:
            for _ in range(floor, count, FLOORS):
                end, scans = _end_of_drive(plan, rng), []
                for back in np.linspace(DRIVE, 0, SCANS):
                    simulator.follow(end @ Pose(-back))
                    scans.append(simulator.scan().moved(Pose(-back) @ simulator.pose().inverse()))
                yield floor, end, scans


def _end_of_drive(plan: FloorPlan, rng: np.random.Generator) -> Pose:
    low, high = np.reshape(plan.floor.bounds, (2, 2))
    while True:
        end = Pose.at(rng.uniform(low, high), rng.uniform(0, math.tau))
        if plan.standing_room.contains(shapely.LineString(end.apply([[0.0, 0.0], [-DRIVE, 0.0]]))):
            return end


def _exhaustively(scans: list[Scan], maps: Mapping[int, Grid]) -> Found:
    """In single precision, and with each spectrum made only once."""
    points = np.vstack([scan.points for scan in scans])
    beams = points[thinned(points, CELL)] @ [1, 1j] / CELL
    fields = {key: _likelihood(grid) for key, grid in maps.items()}
    sides = np.max([field.cells.shape for field in fields.values()], axis=0)
    shape = [fft.next_fast_len(int(side + abs(beams).max()) + 1, real=True) for side in sides]
    spectra = {key: fft.rfft2(field.cells, shape) for key, field in fields.items()}
    top, best = 0.0, None
    for yaw in np.arange(0, math.tau, TURN):
        stamp, turned = np.zeros(shape, np.float32), np.round(beams * np.exp(1j * yaw))
        stamp[turned.imag.astype(int), turned.real.astype(int)] = 1
        kernel = fft.rfft2(stamp).conj()
        for key, field in fields.items():
            height, width = field.cells.shape
            scores = fft.irfft2(spectra[key] * kernel, shape)[:height, :width]
            if scores.max() > top:
                cell: Array = np.array(np.unravel_index(scores.argmax(), scores.shape))
                top, best = scores.max(), (key, Pose.at(field.centres(*cell), yaw))
    return best


def _likelihood(grid: Grid) -> Grid:
    layout = Grid.around(grid.corners, resolution=CELL)
    distance = grid.holding(distance_from(grid.cells == OCCUPIED)).onto(layout, 1.0)
    return layout.holding(np.exp(-0.5 * (np.minimum(distance, 1) / CELL) ** 2))
