"""A raster that knows where it lies."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from evolife.geometry import Array, Pose, similar

UNKNOWN, FREE, OCCUPIED = -1, 0, 100
SHUT = 99  # in a saved map only: occupied, but floor that was once free
RESOLUTION = 0.05
OCCUPIED_FROM = 65  # Nav2's default threshold


@dataclass(frozen=True, eq=False)
class Grid:
    """As in nav_msgs/OccupancyGrid: rows run along y, and `origin` is the first cell's corner."""

    cells: Array
    resolution: float = RESOLUTION
    origin: Pose = Pose()

    @classmethod
    def around(cls, points: Array, margin: float = 0.0, resolution: float = RESOLUTION) -> "Grid":
        """An unknown grid that covers `points`. All such grids share their cell borders."""
        low = np.floor((points.min(axis=0) - margin) / resolution + 1e-6)
        high = np.ceil((points.max(axis=0) + margin) / resolution - 1e-6)
        columns, rows = np.maximum(high - low, 1).astype(int)
        cells = np.full((rows, columns), UNKNOWN, np.int8)
        return cls(cells, resolution, Pose.at(low * resolution))

    @property
    def corners(self) -> Array:
        height, width = np.array(self.cells.shape) * self.resolution
        return self.origin.apply([[0, 0], [width, 0], [width, height], [0, height]])

    def holding(self, cells: Array) -> "Grid":
        return replace(self, cells=cells)

    def moved(self, transform: Pose) -> "Grid":
        return replace(self, origin=transform @ self.origin)

    def pixels(self, points: Array) -> Array:
        """Fractional (column, row) coordinates, whole at the centres of cells."""
        return similar(points, *self._to_pixels)

    @cached_property
    def _to_pixels(self) -> tuple[complex, complex]:
        turn = cmath.rect(1 / self.resolution, -self.origin.yaw)
        return turn, -complex(self.origin.x, self.origin.y) * turn - (0.5 + 0.5j)

    def index(self, points: Array) -> tuple[Array, Array]:
        """The rows and columns of the cells nearest to `points`."""
        column, row = np.maximum(np.rint(self.pixels(points)), 0).astype(int).T
        height, width = self.cells.shape
        return np.minimum(row, height - 1), np.minimum(column, width - 1)

    def centres(self, rows: Array, columns: Array) -> Array:
        turn, shift = self._to_pixels
        return ((columns + 1j * np.asarray(rows) - shift) / turn)[..., None].view(float)

    def contains(self, points: Array) -> Array:
        return self._find(points)[2]

    def at(self, points: Array, outside: float = UNKNOWN) -> Array:
        rows, columns, inside = self._find(points)
        return np.where(inside, self.cells[rows * inside, columns * inside], outside)

    def _find(self, points: Array) -> tuple[Array, Array, Array]:
        """Rows, columns, and whether they are in the grid."""
        pixels, (height, width) = np.rint(self.pixels(points)).astype(int), self.cells.shape
        columns, rows = pixels[..., 0], pixels[..., 1]
        return rows, columns, (rows >= 0) & (rows < height) & (columns >= 0) & (columns < width)

    def ranges_from(self, point: Array) -> Array:
        """The metres from a point to each cell."""
        (column, row), (height, width) = self.pixels(point).tolist(), self.cells.shape
        across, up = (np.arange(n, dtype=np.float32) for n in (width, height))
        return np.sqrt((across - column) ** 2 + (up[:, None] - row) ** 2) * self.resolution

    def fill(self, convex: Array, value: int) -> None:
        cv2.fillConvexPoly(self.cells, np.rint(self.pixels(convex)).astype(np.int32), value)

    def span(self, points: Array, margin: float = 0.0) -> tuple[slice, slice]:
        """The rows and columns around `points`."""
        rows, columns = self.index(points)
        if np.ndim(points) == 1:
            return self.about(np.array([rows, columns]), margin)
        pad = math.ceil(margin / self.resolution)
        return (
            slice(max(rows.min() - pad, 0), rows.max() + pad + 1),
            slice(max(columns.min() - pad, 0), columns.max() + pad + 1),
        )

    def about(self, cell: Array, margin: float) -> tuple[slice, slice]:
        """The rows and columns around one cell."""
        (row, column), pad = cell.tolist(), math.ceil(margin / self.resolution)
        return np.s_[max(row - pad, 0) : row + pad + 1, max(column - pad, 0) : column + pad + 1]

    def part(self, span: tuple[slice, slice]) -> "Grid":
        """A window that shares this grid's cells."""
        corner = Pose(span[1].start * self.resolution, span[0].start * self.resolution)
        return Grid(self.cells[span], self.resolution, self.origin @ corner)

    def onto(self, other: "Grid", fill: float = UNKNOWN) -> Array:
        """This grid's values, laid out as `other`'s cells are."""
        turn = self._to_pixels[0] / other._to_pixels[0]
        shift = self._to_pixels[1] - other._to_pixels[1] * turn
        return cv2.warpAffine(
            self.cells,
            np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]]),
            other.cells.shape[::-1],
            flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP,
            borderValue=fill,
        )

    def grown(self, points: Array, margin: float) -> "Grid":
        """This grid if it covers `points`, or else a copy that does with `margin` to spare."""
        if self.contains(points).all():
            return self
        wanted = np.vstack([self.corners, points - margin, points + margin])
        larger = Grid.around(wanted, resolution=self.resolution)
        return larger.holding(self.onto(larger))

    def coarser(self, side: int) -> "Grid":
        """With the first cell of each block of `side` by `side`."""
        return Grid(self.cells[::side, ::side], self.resolution * side, self.origin)

    def trimmed(self, margin: float = 0.5) -> "Grid":
        """Without the unknown border."""
        left, top, width, height = cv2.boundingRect((self.cells != UNKNOWN).view(np.uint8))
        known = self.centres(np.array([top, top + height - 1]), np.array([left, left + width - 1]))
        return self.part(self.span(known, margin))


def trinary(grid: Grid) -> Grid:
    """From the percentages of an OccupancyGrid."""
    occupied, unknown = grid.cells >= OCCUPIED_FROM, grid.cells < 0
    return grid.holding(occupied * np.int8(OCCUPIED) + unknown * np.int8(UNKNOWN))


def distance_from(mask: Array, resolution: float = RESOLUTION) -> Array:
    """Metres from each cell to the nearest one in `mask`."""
    cells = cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return cells * np.float32(resolution)


def dilate(mask: Array, cells: int = 1) -> Array:
    kernel = np.ones((2 * cells + 1, 2 * cells + 1), np.uint8)
    return cv2.dilate(mask.view(np.uint8), kernel).view(bool)


def averaged(cells: Array, side: int) -> Array:
    """The mean of each block of `side` by `side` cells."""
    rows, columns = cells.shape
    whole = cv2.copyMakeBorder(cells, 0, -rows % side, 0, -columns % side, cv2.BORDER_REPLICATE)
    return cv2.resize(whole, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA)


def regions(mask: Array, connectivity: int = 4) -> Array:
    """A number for each connected part of `mask`, and 0 elsewhere."""
    return cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)[1]


def wall_direction(grid: Grid) -> float:
    """The direction, within 45 degrees of +x, that most walls run along or across."""
    walls = cv2.GaussianBlur((grid.cells == OCCUPIED).astype(np.float32), (0, 0), 2)
    across, up = cv2.Scharr(walls, -1, 1, 0), cv2.Scharr(walls, -1, 0, 1)
    # To the fourth power, directions a right angle apart coincide.
    votes = ((across + 1j * up) ** 4).sum() * np.exp(4j * grid.origin.yaw)
    return float(np.angle(votes)) / 4
