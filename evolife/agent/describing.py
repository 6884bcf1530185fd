"""A view in words, for a model that is not shown its picture."""

from collections.abc import Sequence

import numpy as np

from evolife.agent.wording import quoted
from evolife.perception.frame import MAX_DEPTH, Box, Frame
from evolife.perception.service import View

THIRDS = ("left", "middle", "right")


def in_words(title: str, view: View, boxes: Sequence[tuple[str, Box]]) -> str:
    """`boxes` holds the id of each object that it shows."""
    signs = [(f"a sign that reads {quoted(s.text)}", s.box) for s in view.sightings if s.text]
    width, parts = view.frame.depth.shape[1], []
    for third, name in enumerate(THIRDS):
        shown = [
            n for n, box in (*boxes, *signs) if (box.left + box.right) * 3 // 2 // width == third
        ]
        parts.append(", ".join([f"{name}: {_openness(view.frame, third)}", *shown]))
    return f"{title}. {'; '.join(parts)}."


def _openness(frame: Frame, third: int) -> str:
    """How far the camera sees along the horizon."""
    row = np.array_split(frame.depth[int(frame.lens.cy)], 3)[third]
    furthest = np.sort(np.where(row > 0, row, np.inf))[len(row) * 4 // 5]
    return (
        f"open for over {MAX_DEPTH:.0f} m" if furthest >= MAX_DEPTH else f"ends at {furthest:.1f} m"
    )
