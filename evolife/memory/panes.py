"""The glass that the robot has met, kept as one event for each short pane."""

from collections import deque
from collections.abc import Callable

from sqlalchemy import delete

from evolife.geometry import Pose
from evolife.mapping import glass
from evolife.mapping.scan import Scan
from evolife.memory import events
from evolife.memory.records import Event
from evolife.memory.schema import EventRow
from evolife.memory.site import Site

RECENT_SCANS = 6
POSES = events.OF_KIND.with_only_columns(EventRow.id, EventRow.x, EventRow.y, EventRow.yaw)


class Panes:
    def __init__(self, announce: Callable[[list[Pose]], None]) -> None:
        self._announce = announce
        # In the odom frame, or a post would seem to move whenever SLAM corrects itself.
        self._glints: deque[list[Pose]] = deque(maxlen=RECENT_SCANS)
        self.known: list[Pose] = []
        self._checked: set[int] = set()

    def update(self, site: Site, scan: Scan, odom: Pose) -> None:
        rows = site.session.execute(POSES, {"site": site.id, "kind": "glass"})
        saved = {key: site.to_map @ Pose(*pose) for key, *pose in rows}
        near = {key: p for key, p in saved.items() if p.distance_to(scan.origin) < 2 * glass.REACH}
        for key, pane in list(near.items()):
            if glass.is_gone(pane, scan) or self._is_copy(key, near):
                site.session.execute(delete(EventRow).filter_by(id=key))
                del saved[key], near[key]
        earlier = [odom @ glint for glints in self._glints for glint in glints]
        now = glass.glints(scan)
        found = glass.confirmed(scan, now, earlier, list(near.values()))
        for pane in found:
            events.record(site, Event("glass", "", "", "", pane))
        self._glints.append([odom.inverse() @ glint for glint in now])
        if (panes := [*saved.values(), *found]) != self.known:
            self.known = panes
            self._announce(panes)

    def _is_copy(self, key: int, panes: dict[int, Pose]) -> bool:
        """A pane that is met before its site is recognised is saved a second time."""
        if key in self._checked:
            return False
        self._checked.add(key)
        older = [pane for other, pane in panes.items() if other < key]
        return bool((glass.offsets(panes[key], older) < glass.HALF_PANE).any())
