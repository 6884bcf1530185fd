"""A recorded TF tree."""

from bisect import bisect_left
from collections import defaultdict
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from evolife.geometry import Array


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


class Frames:
    """Takes geometry_msgs/TransformStamped. As in tf2, a leading slash means nothing."""

    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._links: dict[str, dict[float, Array]] = defaultdict(dict)
        self._times: dict[str, list[float]] = {}

    def add(self, stamped: Any, static: bool) -> None:
        shift, turn = stamped.transform.translation, stamped.transform.rotation
        link = np.array([shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w])
        if not (np.abs(link) < 1e9).all() or link[3:] @ link[3:] < 0.5:
            return  # tf2 drops these too
        child = stamped.child_frame_id.lstrip("/")
        self._parents[child] = stamped.header.frame_id.lstrip("/")
        self._links[child][0.0 if static else seconds(stamped.header.stamp)] = link
        self._times.pop(child, None)

    @property
    def names(self) -> set[str]:
        return {*self._parents, *self._parents.values()}

    def lineage(self, frame: str) -> list[str]:
        """The frame, its parent, and so on to the root."""
        frames = [frame.lstrip("/")]
        while (parent := self._parents.get(frames[-1])) is not None and parent not in frames:
            frames.append(parent)
        return frames

    def odometry_frame(self, base: str) -> str:
        """The nearest frame that `base` moves in. Those above it, such as `map`, may jump."""
        frames = self.lineage(base)
        moving = (self._parents[child] for child in frames[:-1] if self._moves(child))
        return next(moving, frames[-1])

    def pose(self, frame: str, within: str, time: float) -> Array:
        """Of one frame in another of the same tree, as a 4x4 matrix."""
        shared = set(self.lineage(frame)) & set(self.lineage(within))

        def climb(start: str) -> Array:
            matrix = np.eye(4)
            for child in self.lineage(start):
                if child not in shared:
                    matrix = self._link(child, time) @ matrix
            return matrix

        return np.linalg.inv(climb(within)) @ climb(frame)

    def _moves(self, child: str) -> bool:
        return bool(np.ptp(np.array([*self._links[child].values()])[:, [0, 1, 5]], axis=0).any())

    def _link(self, child: str, time: float) -> Array:
        """Interpolated between the two nearest stamps, and held beyond the first and the last."""
        links = self._links[child]
        times = self._times[child] = self._times.get(child) or sorted(links)
        at = bisect_left(times, time)
        before, after = times[max(at - 1, 0)], times[min(at, len(times) - 1)]
        share = (time - before) / (after - before) if after > before else 0.0
        one, other = (Rotation.from_quat(links[stamp][3:]) for stamp in (before, after))
        turn = Rotation.from_rotvec(share * (one.inv() * other).as_rotvec())
        matrix = np.eye(4)
        matrix[:3, :3] = (one * turn).as_matrix()
        matrix[:3, 3] = (1 - share) * links[before][:3] + share * links[after][:3]
        return matrix
