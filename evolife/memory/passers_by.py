"""People are no part of a building, so one is remembered only for a moment."""

from sqlalchemy import select

from evolife.memory.schema import FactRow, PlaceRow, ThingRow
from evolife.memory.site import Site

PERSON = "person"
KEPT_FOR = 30.0  # seconds


class PassersBy:
    """Forgets those that this waking has seen, but not one who was named or spoken of."""

    def __init__(self) -> None:
        self._seen_at: dict[int, float] = {}

    def update(self, site: Site, seen: list[ThingRow], stamp: float) -> None:
        new = (row for row in seen if row.label == PERSON and row.new_since >= site.woke_at)
        self._seen_at.update({row.id: stamp for row in new})
        self.forget(site, [key for key, at in self._seen_at.items() if abs(stamp - at) > KEPT_FOR])

    def forget(self, site: Site, keys: list[int] | None = None) -> None:
        for key in list(self._seen_at) if keys is None else keys:
            del self._seen_at[key]
            row = site.session.get(ThingRow, key)
            links = (select(kind.id).filter_by(thing_id=key) for kind in (PlaceRow, FactRow))
            if row and row.label == PERSON and not any(map(site.session.scalar, links)):
                site.session.delete(row)

    @property
    def any(self) -> bool:
        return bool(self._seen_at)
