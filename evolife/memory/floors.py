"""The floor and the drops that the camera has seen, kept with their site."""

from collections.abc import Callable

import numpy as np

from evolife.geometry import JUMP, Pose
from evolife.mapping.floor import DROP, FloorMap, kinds_of, votes_of
from evolife.mapping.grid import Grid
from evolife.memory.schema import FloorRow
from evolife.memory.site import Site
from evolife.perception.service import Keyframe

NOTABLE_SHIFT = 0.1  # metres
AROUND = 6.0  # metres from the robot, which holds all that a keyframe shows


class Floors:
    """Today's views stay apart from earlier days', so they can be taken out of a wrong site."""

    def __init__(self, radius: float, on_earlier: Callable[[Grid | None], None]) -> None:
        """`on_earlier` gets what earlier days saw, in today's frame."""
        self._radius, self._on_earlier = radius, on_earlier
        self._today = FloorMap()
        self._site_id, self._recognised = 0, False
        self._earlier: Grid | None = None  # in the site's frame
        self._to_map = Pose()  # as last announced
        self._odom: Pose | None = None

    def enter(self, site: Site, recognised: bool, mistaken: bool) -> None:
        """Follows the site. `mistaken` is about the match that was last given up."""
        if site.id != self._site_id:
            if self._recognised and mistaken:
                _write(site, self._site_id, self._earlier)
            elif self._recognised:  # the robot was carried, so what it saw lies elsewhere
                self._today = FloorMap()
            row = site.session.get(FloorRow, site.id)
            self._site_id, self._earlier = site.id, row.drawn if row else None
            self._announce(site)
        self._recognised = recognised

    def add(self, site: Site, keyframe: Keyframe, odom: Pose) -> None:
        robot = keyframe.frame.pose.xy
        jump, self._odom = odom @ (self._odom or odom).inverse(), odom
        if jump.shifts(robot) > JUMP:
            self._today.follow(jump, robot)
        self._today.add(keyframe.coverage.floor, robot, self._radius)
        if (site.to_map @ self._to_map.inverse()).shifts(robot) > NOTABLE_SHIFT:
            self._announce(site)

    def drops_near(self, robot: Pose) -> Grid:
        """A mask in today's frame."""
        layout = Grid.around(robot.xy[None], AROUND)
        votes = self._today.votes(layout)
        if self._earlier:
            votes += votes_of(self._earlier.moved(self._to_map).onto(layout))
        return layout.holding((votes < 0) * np.int8(DROP))

    def save(self, site: Site) -> None:
        if (today := self._today.grid) is None or site.id != self._site_id:
            return
        today = today.moved(site.to_site)
        parts = [today, self._earlier] if self._earlier else [today]
        layout = Grid.around(np.vstack([part.corners for part in parts]))
        votes = today.onto(layout, 0)
        if self._earlier:
            votes += votes_of(self._earlier.onto(layout))
        _write(site, site.id, layout.holding(kinds_of(votes)).trimmed(0.0))

    def _announce(self, site: Site) -> None:
        self._to_map = site.to_map
        self._on_earlier(self._earlier.moved(site.to_map) if self._earlier else None)


def _write(site: Site, site_id: int, grid: Grid | None) -> None:
    row = site.session.get(FloorRow, site_id)
    if grid:
        row = row or FloorRow(id=site_id)
        row.draw(grid)
        site.session.add(row)
    elif row:
        site.session.delete(row)
