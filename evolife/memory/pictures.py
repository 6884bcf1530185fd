"""Keeping pictures within their disk budget. Scenes and places outlive their pictures."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from evolife.memory.schema import SnapshotRow, ViewRow

HEADROOM = 0.02  # of the budget, so that it is not counted anew for every picture


class PictureBudget:
    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._spent = float("inf")  # at most; counted at the first picture

    def spend(self, session: Session, size: int) -> None:
        """Drops the oldest pictures of scenes first, and of places only when none is left."""
        self._spent += size
        if self._spent <= self._limit:
            return
        session.flush()
        spent = picture_bytes(session)
        target = (1 - HEADROOM) * self._limit if spent > self._limit else spent
        for kind in (SnapshotRow, ViewRow):
            last = 0
            with session.execute(select(kind.id, func.length(kind.jpeg)).order_by(kind.id)) as rows:
                for key, length in rows:
                    if spent <= target:
                        break
                    last, spent = key, spent - length
            session.execute(delete(kind).where(kind.id <= last))
        self._spent = spent


def picture_bytes(session: Session) -> int:
    sums = (select(func.sum(func.length(kind.jpeg))) for kind in (SnapshotRow, ViewRow))
    return sum(session.scalar(query) or 0 for query in sums)
