"""The private zones that are in force. A robot that cannot tell where they are keeps no picture."""

from collections.abc import Callable, Sequence

from sqlalchemy import select

from evolife.memory import zones
from evolife.memory.database import Database
from evolife.memory.placement import Placement
from evolife.memory.schema import ZoneRow
from evolife.memory.site import Site
from evolife.memory.whereabouts import Whereabouts
from evolife.perception.veil import Veil


class Privacy:
    def __init__(
        self,
        database: Database,
        where: Whereabouts,
        placement: Placement,
        on_veil: Callable[[Veil], None],
    ) -> None:
        self._where, self._placement, self._on_veil = where, placement, on_veil
        self.somewhere_new = False  # the operator's word
        with database.transaction(write=False) as session:
            self.veil = Veil(
                everything=bool(session.scalar(select(ZoneRow.id).filter_by(private=True)))
            )
        on_veil(self.veil)

    def announce(self, site: Site, drawn: Sequence[ZoneRow]) -> None:
        where, private = self._where, [row for row in drawn if row.private]
        outlines = zones.outlines(site, private, private=True)
        unplaced = where.match is None and not self.somewhere_new and len(private) > len(outlines)
        self.somewhere_new &= where.match is None
        outlines += self._placement.elsewhere(site, private, private=True)
        veil = Veil(outlines, unplaced or bool(outlines and where.recognition.doubtful))
        changed = veil.everything != self.veil.everything or zones.differ(
            outlines, self.veil.outlines
        )
        if changed or self._placement.jumped:  # which ends a `FollowingVeil`'s stopgap
            self.veil = veil
            self._on_veil(veil)
