"""Covering private zones in the first pictures after a jump, which memory has yet to see."""

import threading
from collections.abc import Callable
from dataclasses import replace

from evolife.mapping.jumps import JumpDetector, parts_of
from evolife.perception.veil import Veil
from evolife.ports import Sensors


class FollowingVeil:
    """Memory's latest veil, and all the way along any jump of SLAM's until memory gives another."""

    def __init__(self, latest: Callable[[], Veil], sensors: Sensors) -> None:
        self._latest, self._sensors = latest, sensors
        self._jumps, self._lock = JumpDetector(), threading.Lock()
        self._given = self._veil = Veil()

    def __call__(self) -> Veil:
        with self._lock:
            if (given := self._latest()) is not self._given:
                self._given = self._veil = given
            robot, outlines = self._sensors.pose().xy, self._veil.outlines
            if jump := self._jumps.update(self._sensors.odom(), robot):
                moved = [part.apply(one) for part in parts_of(jump, robot) for one in outlines]
                self._veil = replace(self._veil, outlines=outlines + moved)
            return self._veil
