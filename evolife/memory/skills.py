"""The skill library's versions, and how each card has fared. They belong to no site."""

import time
from typing import get_args

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from evolife.errors import Failure
from evolife.memory.database import Database
from evolife.memory.records import CURRENT, SkillEnding, SkillLog, SkillUses, SkillVersion
from evolife.memory.schema import SkillUseRow, SkillVersionRow


class SkillStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def skills(self, version: int) -> SkillVersion:
        with self._database.transaction(write=False) as session:
            latest = _latest(session)
            if not CURRENT <= version <= latest:
                raise Failure("not_found", f"The library's versions go from 0 to {latest}.")
            row = session.get(SkillVersionRow, latest if version == CURRENT else version)
            return SkillVersion(row.id, row.at, row.note, row.cards) if row else SkillVersion()

    def skill_log(self) -> SkillLog:
        row = SkillVersionRow
        with self._database.transaction(write=False) as session:
            versions = session.execute(select(row.id, row.at, row.note).order_by(row.id))
            uses = session.scalars(select(SkillUseRow).order_by(SkillUseRow.name))
            return SkillLog(
                [SkillVersion(*version) for version in versions],
                [SkillUses(use.name, use.done, use.handed_back, use.failed) for use in uses],
            )

    def keep_skills(self, cards: str, note: str, after: int) -> int:
        with self._database.transaction() as session:
            if after not in (CURRENT, latest := _latest(session)):
                raise Failure("unavailable", "The library has changed meanwhile. Try again.")
            session.add(SkillVersionRow(id=latest + 1, at=time.time(), note=note, cards=cards))
            return latest + 1

    def note_skill_use(self, name: str, ending: SkillEnding) -> None:
        if ending not in (endings := get_args(SkillEnding)):
            raise Failure("invalid", f"A skill ends as one of: {', '.join(endings)}.")
        with self._database.transaction() as session:
            row = session.scalar(select(SkillUseRow).filter_by(name=name))
            session.add(row := row or SkillUseRow(name=name, **dict.fromkeys(endings, 0)))
            setattr(row, ending, getattr(row, ending) + 1)


def _latest(session: Session) -> int:
    return session.scalar(select(func.max(SkillVersionRow.id))) or 0
