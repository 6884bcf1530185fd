"""Poses and polylines in the plane. Metres and radians; yaw is counter-clockwise from +x."""

import cmath
import math
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray
JUMP = 0.2  # metres; a smaller correction by SLAM or AMCL is only its usual wobble


def wrap(angle: float) -> float:
    return math.remainder(angle, math.tau)


def heading(vector: Array) -> float:
    return math.atan2(vector[1], vector[0])


def norm(vectors: Array) -> Array:
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def similar(points: ArrayLike, turn: complex, shift: complex) -> Array:
    """Turned, scaled and shifted. NumPy does this far quicker to complex numbers than to pairs."""
    return (np.ascontiguousarray(points, float).view(complex) * turn + shift).view(float)


@dataclass(frozen=True)
class Pose:
    """A position and heading, and equally the transform out of the frame that it defines."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @classmethod
    def at(cls, point: Array, yaw: float = 0.0) -> "Pose":
        return cls(float(point[0]), float(point[1]), wrap(yaw))

    @classmethod
    def of(cls, matrix: Array) -> "Pose":
        """A 4x4 transform, seen from above."""
        return cls.at(matrix[:2, 3], heading(matrix[:2, 0]))

    @property
    def xy(self) -> Array:
        return np.array([self.x, self.y])

    @property
    def matrix(self) -> Array:
        """The same transform in three dimensions, as 4x4."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.array([[cos, -sin, 0, self.x], [sin, cos, 0, self.y], [0, 0, 1, 0], [0, 0, 0, 1]])

    def apply(self, points: ArrayLike) -> Array:
        return similar(points, cmath.rect(1, self.yaw), complex(self.x, self.y))

    def __matmul__(self, other: "Pose") -> "Pose":
        spot = complex(other.x, other.y) * cmath.rect(1, self.yaw) + complex(self.x, self.y)
        return Pose(spot.real, spot.imag, wrap(self.yaw + other.yaw))

    def inverse(self) -> "Pose":
        return Pose(yaw=-self.yaw) @ Pose(-self.x, -self.y)

    def distance_to(self, point: Array) -> float:
        return math.hypot(point[0] - self.x, point[1] - self.y)

    def shifts(self, robot: Array) -> float:
        """About how many metres this transform moves the walls around a robot."""
        return float(norm(self.apply(robot) - robot)) + 3 * abs(self.yaw)

    def near(self, other: "Pose", metres: float, radians: float) -> bool:
        return self.distance_to(other.xy) < metres and abs(wrap(self.yaw - other.yaw)) < radians

    def bearing_to(self, point: Array) -> float:
        """The turn that would face `point`, positive to the left."""
        return wrap(heading(point[:2] - self.xy) - self.yaw)


def mileage(line: Array) -> Array:
    """The distance along a polyline at each of its points."""
    marks = np.zeros(max(len(line), 1))
    norm(line[1:] - line[:-1]).cumsum(out=marks[1:])
    return marks


def length(line: Array) -> float:
    return float(mileage(line)[-1])


def along(line: Array, distances: ArrayLike) -> Array:
    """The points at `distances` along a polyline, held at its ends."""
    marks = mileage(line)
    return np.stack([np.interp(distances, marks, axis) for axis in line.T], axis=-1)  # type: ignore[arg-type]


def densify(line: Array, spacing: float) -> Array:
    total = length(line)
    return along(line, np.linspace(0, total, max(2, math.ceil(total / spacing) + 1)))
