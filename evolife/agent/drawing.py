"""Drawing candidates, objects and places into camera views and maps."""

import math
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from evolife.agent.pictures import resized
from evolife.geometry import Array, Pose, norm
from evolife.mapping.grid import FREE, OCCUPIED, Grid, wall_direction
from evolife.memory.records import Place
from evolife.perception.frame import Box, Frame
from evolife.waypoints.candidates import Candidate
from evolife.waypoints.service import Overview

Colour = tuple[int, int, int]
GREEN, BLUE, ORANGE, PURPLE = (0, 130, 60), (20, 90, 200), (230, 100, 0), (130, 40, 170)
WHITE, GREY, DARK = (255, 255, 255), (205, 208, 214), (35, 40, 50)
YELLOW, RED = (255, 240, 190), (220, 20, 40)
FONT = cv2.FONT_HERSHEY_SIMPLEX
MAP_SIZE = 900


class Canvas:
    """An image whose tags stay inside it, and off each other where there is room."""

    def __init__(self, image: Array) -> None:
        self.image = np.ascontiguousarray(image)
        self._taken = np.zeros(image.shape[:2], bool)

    def line(self, points: Array, colour: Colour, closed: bool = False) -> None:
        cv2.polylines(
            self.image, [np.rint(points).astype(np.int32)], closed, colour, 2, cv2.LINE_AA
        )

    def dot(self, at: Array, colour: Colour, radius: int = 6) -> None:
        centre = (round(at[0]), round(at[1]))
        cv2.circle(self.image, centre, radius + 2, WHITE, -1, cv2.LINE_AA)
        cv2.circle(self.image, centre, radius, colour, -1, cv2.LINE_AA)

    def tag(self, text: str, at: Array, colour: Colour, size: float = 0.55) -> None:
        """Writes `text` just above a point."""
        (width, height), _ = cv2.getTextSize(text, FONT, size, 1)
        width, height = width + 8, height + 8
        rows, columns = self.image.shape[:2]
        left = int(max(min(at[0] - width / 2, columns - width), 0))
        tops = [int(min(max(at[1] - n * height - 4, 0), rows - height)) for n in (1, 2, -0.5, 3)]
        top = min(tops, key=lambda y: self._taken[y : y + height, left : left + width].sum())
        self._taken[top : top + height, left : left + width] = True
        self.image[top : top + height, left : left + width] = colour
        corner = (left + 4, top + height - 5)
        cv2.putText(self.image, text, corner, FONT, size, WHITE, 1, cv2.LINE_AA)


def draw_view(
    frame: Frame,
    width: int,
    candidates: Mapping[str, Candidate],
    boxes: Sequence[tuple[str, Box]],
    title: str = "",
) -> Array:
    canvas, scale = Canvas(resized(frame.rgb, width)), width / frame.rgb.shape[1]
    for _, box in boxes:
        corners = np.array([box.left, box.right, box.top, box.bottom]) * scale
        canvas.line(corners[[[0, 2], [1, 2], [1, 3], [0, 3]]], BLUE, closed=True)
    marks = {name: _visible_route(frame, one.on_floor) * scale for name, one in candidates.items()}
    marks = {name: pixels for name, pixels in marks.items() if len(pixels)}
    for pixels in marks.values():
        canvas.line(pixels, GREEN)
        canvas.dot(pixels[-1], GREEN)
    for names in _huddles({name: pixels[-1] for name, pixels in marks.items()}):
        canvas.tag(" ".join(names), marks[names[0]][-1] - (0, 6), GREEN, 0.7)
    for name, box in boxes:
        canvas.tag(name, np.array([(box.left + box.right) / 2, box.top]) * scale, BLUE, 0.5)
    if title:
        canvas.tag(title, np.zeros(2), DARK)
    return canvas.image


def _huddles(ends: Mapping[str, Array]) -> list[list[str]]:
    """Routes that leave the view together share one tag, since theirs would hide each other."""
    groups: list[list[str]] = []
    for name, end in ends.items():
        near = [group for group in groups if norm(ends[group[0]] - end) < 20 and len(group) < 4]
        near[0].append(name) if near else groups.append([name])
    return groups


def _visible_route(frame: Frame, floor: Array) -> Array:
    """The pixels of a route up to where it goes out of sight. Floor that is too near to be in
    view is held at the bottom edge."""
    pixels, depth = frame.project(floor)
    height, width = frame.depth.shape
    ahead = (depth > 0.3) & (pixels[:, 0] >= 0) & (pixels[:, 0] < width)
    shown = ahead & ~(frame.gap_behind(floor) < -0.05 * depth) if ahead.any() else ahead
    if not shown.any():
        return np.zeros((0, 2))
    last = np.flatnonzero(shown)[-1]
    first = np.flatnonzero(~shown[:last]).max(initial=-1) + 1
    if last < len(floor) - 1 and not ahead[last + 1] and pixels[last, 1] >= height:
        return np.zeros((0, 2))  # it only brushes this view on its way to another
    return np.minimum(pixels[first : last + 1], (width, height - 5))


class MapCanvas(Canvas):
    """A grid seen from above, with the direction `up` at the top."""

    def __init__(self, grid: Grid, up: float, looked: Grid | None = None) -> None:
        self._turn = Pose(yaw=math.pi / 2 - up)
        grid = grid.moved(self._turn)
        layout = Grid.around(grid.corners, resolution=grid.resolution)
        self._grid = grid = layout.holding(grid.onto(layout)).trimmed(1.0)
        image = np.full((*grid.cells.shape, 3), GREY, np.uint8)
        image[grid.cells == FREE] = WHITE
        if looked is not None:
            image[(grid.cells == FREE) & (looked.moved(self._turn).onto(grid) != FREE)] = YELLOW
        image[grid.cells == OCCUPIED] = DARK
        self._scale = min(MAP_SIZE / max(grid.cells.shape), 4)
        super().__init__(resized(image[::-1], max(round(image.shape[1] * self._scale), 1)))
        bar = np.array([[0, 0], [2 / grid.resolution * self._scale, 0]])
        bar += (12, len(self.image) - 8)
        self.line(bar, DARK)
        self.tag("2 m", bar.mean(axis=0), DARK, 0.45)

    def pixels(self, points: Array) -> Array:
        cells = self._grid.pixels(self._turn.apply(points)) + 0.5
        return (cells * (1, -1) + (0, self._grid.cells.shape[0])) * self._scale

    def mark(self, marks: Sequence[tuple[str, Array, Colour]]) -> None:
        for _, point, colour in marks:
            self.dot(self.pixels(point), colour, 4)
        for name, point, colour in marks:
            self.tag(name, self.pixels(point) - (0, 3), colour, 0.5)


def draw_map(
    overview: Overview, candidates: Mapping[str, Candidate], places: Sequence[Place]
) -> Array:
    """The robot faces up, so that left and right are those of every description."""
    canvas = MapCanvas(overview.grid, overview.pose.yaw, overview.looked)
    canvas.line(canvas.pixels(overview.trail), ORANGE)
    marks = [(name, candidate.point, GREEN) for name, candidate in candidates.items()]
    canvas.mark(marks + [(f"P{p.id} {p.label[:20]}", p.pose.xy, PURPLE) for p in places])
    arrow = canvas.pixels(overview.pose.xy) + np.array([[0, -14], [9, 9], [0, 4], [-9, 9]])
    cv2.fillPoly(canvas.image, [np.rint(arrow).astype(np.int32)], RED, cv2.LINE_AA)
    return canvas.image


def draw_site(grid: Grid, places: Sequence[Place]) -> Array:
    """Turned so that its walls run along the page."""
    canvas = MapCanvas(grid, math.pi / 2 + wall_direction(grid))
    canvas.mark([(place.label[:20], place.pose.xy, PURPLE) for place in places])
    return canvas.image
