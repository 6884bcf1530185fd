"""Where the present site's zones lie in today's frame. After a jump that may be several places."""

from collections.abc import Sequence

from evolife.geometry import Array, Pose
from evolife.mapping.evidence import Evidence
from evolife.mapping.jumps import LEAST_JUMP, JumpDetector
from evolife.mapping.scan import Scan
from evolife.memory.recognition import Match
from evolife.memory.schema import ZoneRow
from evolife.memory.site import Site
from evolife.memory.whereabouts import Whereabouts
from evolife.memory.zone_anchors import ZoneAnchors
from evolife.ports import Sensors

MOST_RIVALS = 8


class Placement:
    """Follows SLAM's corrections, and keeps every reading of one until the walls rule it out."""

    def __init__(self, where: Whereabouts, sensors: Sensors) -> None:
        self._where, self._sensors = where, sensors
        self._jumps, self._anchors = JumpDetector(), ZoneAnchors()
        self._match: Match | None = None
        self._rivals: list[Pose] = []  # of the match's transform
        self.jumped = False  # at the last keyframe

    def update(self, site: Site, scan: Scan, zones: Sequence[ZoneRow]) -> None:
        """For each keyframe, once the match has been refitted."""
        jump = self._jumps.update(self._sensors.odom(), scan.origin)
        self.jumped = jump is not None
        before, self._match = self._match, self._where.match
        drawn = [row for row in zones if row.site_id == site.id]
        if self._where.recognition.fixed:  # AMCL moves the robot, and never the map
            return
        if not (before and self._match and before.found == self._match.found):
            self._rivals = []
        elif jump:  # either the map moved with the robot, or the robot was put right on it
            unmoved = [before.to_site, *self._rivals]
            self._rivals = [*(one @ jump.inverse() for one in unmoved), *unmoved]
        if self._match:
            self._weigh_rivals(self._match, scan)
        elif drawn and self._anchors.follow(drawn, self._sensors.map(), scan, jump):
            self._where.save_map(site, Pose.at(scan.origin))

    def attach(self, site: Site, drawn: Sequence[ZoneRow]) -> None:
        """For whenever the zones may have changed."""
        own = [row for row in drawn if row.site_id == site.id]
        if own and self._where.match is None:
            self._anchors.attach(own, self._sensors.map())
        else:
            self._anchors = ZoneAnchors()

    def elsewhere(self, site: Site, drawn: Sequence[ZoneRow], private: bool = False) -> list[Array]:
        """The outlines that the site's zones may have, besides those that are saved."""
        own = [row for row in drawn if row.site_id == site.id and row.private == private]
        if self._where.match:
            return [one.inverse().apply(row.outline) for one in self._rivals for row in own]
        return [shift.apply(row.outline) for row in own for shift in self._anchors.shifts(row)]

    def _weigh_rivals(self, match: Match, scan: Scan) -> None:
        if not self._rivals or not scan.hit.any():
            return
        matcher, evidence = self._where.recognition.maps[match.site_id], Evidence([scan])
        poses = matcher.refine_all(evidence, [match.to_site, *self._rivals])
        fits = [matcher.judge(evidence, pose) for pose in poses]
        best, kept = max(fits, key=lambda fit: fit.score), [poses[0]]
        for fit in fits[1:]:
            gaps = ((one.inverse() @ fit.transform).shifts(scan.origin) for one in kept)
            if fit.rivals(best) and min(gaps) > LEAST_JUMP:
                kept.append(fit.transform)
        self._rivals = kept[1 : MOST_RIVALS + 1]
