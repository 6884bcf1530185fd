"""Work on a distance field: a grid of the metres from each cell to the nearest obstacle."""

from collections.abc import Sequence

import numpy as np

from evolife.geometry import Array, Pose, norm
from evolife.mapping.grid import Grid

TOLERANCES = (0.3, 0.3, 0.2, 0.2, 0.15, 0.15, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1)  # metres, a step each
DAMPING = 0.5  # so that a pose stays put where walls say nothing
DIRECTIONS = 90


def settle(field: Grid, points: Array, guesses: Sequence[Pose]) -> list[Pose]:
    """Moves each guess until `points`, given in its frame, lie best on obstacles (Gauss-Newton)."""
    height, width = field.cells.shape
    if not guesses or min(height, width) < 2:
        return list(guesses)
    cells, beams = field.cells.ravel(), (points @ [1, 1j]).astype(np.complex64)
    starts = [field.origin.inverse() @ guess for guess in guesses]
    poses = np.array([(start.x, start.y, start.yaw) for start in starts])
    for tolerance in TOLERANCES:
        single = poses.astype(np.float32)  # which halves the time
        arms = beams * np.exp(1j * single[:, 2:])
        x = (arms.real + single[:, :1]) / field.resolution - 0.5
        y = (arms.imag + single[:, 1:2]) / field.resolution - 0.5
        inside = (abs(x - width / 2 + 0.5) < width / 2) & (abs(y - height / 2 + 0.5) < height / 2)
        x, y = x.clip(0, width - 1.01), y.clip(0, height - 1.01)
        corner, x, y = y.astype(int) * width + x.astype(int), x - np.floor(x), y - np.floor(y)
        a, b, c, d = (cells[corner + offset] for offset in (0, 1, width, width + 1))
        low, high = a + (b - a) * x, c + (d - c) * x
        gaps = low + (high - low) * y
        along_x = ((b - a) * (1 - y) + (d - c) * y) / field.resolution
        along_y = (high - low) / field.resolution
        slopes = np.stack([along_x, along_y, arms.real * along_y - arms.imag * along_x], axis=1)
        weighted = slopes * ((inside / (1 + (gaps / tolerance) ** 2)) ** 2)[:, None]
        curvature = weighted @ slopes.swapaxes(1, 2) + DAMPING * np.eye(3)
        poses -= np.linalg.solve(curvature, weighted @ gaps[..., None])[..., 0]
    return [field.origin @ Pose(*pose) for pose in poses]


def slide(field: Grid, points: Array, metres: float) -> Pose:
    """The shift of that length which leaves `points` best on obstacles."""
    angles = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False)
    shifts = metres * np.column_stack([np.cos(angles), np.sin(angles)])
    gaps = field.at((shifts[:, None] + points).reshape(-1, 2), np.inf).reshape(DIRECTIONS, -1)
    return Pose.at(shifts[np.minimum(gaps, TOLERANCES[0]).sum(axis=1).argmin()])


def blocked(field: Grid, starts: Array, ends: Array) -> Array:
    """Which beams cross an obstacle."""
    height, width = field.cells.shape
    first, last = field.pixels(starts) + 0.5, field.pixels(ends) + 0.5
    counts = np.minimum(norm(last - first), height + width).astype(int) + 2  # a sample a cell
    begins, steps = counts.cumsum() - counts, (last - first) / (counts - 1)[:, None]
    taken = np.arange(counts.sum()) - begins.repeat(counts)
    x, y = (first[:, n].repeat(counts) + taken * steps[:, n].repeat(counts) for n in (0, 1))
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    met = field.cells.take(y.astype(int) * width + x.astype(int), mode="clip") == 0
    return np.logical_or.reduceat(met & inside, begins)
