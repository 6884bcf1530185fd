"""Traces, for following the task in progress and replaying earlier ones."""

import json
import re
import time
from pathlib import Path
from typing import Any

from evolife.agent.trace import FILE, NAME, PICTURES, trace_names
from evolife.errors import Failure

Record = dict[str, Any]
PICTURE = re.compile(r"V\d+\.jpg|map\.png", re.ASCII)
MOST_LISTED = 1000


class History:
    def __init__(self, root: str) -> None:
        self._root = Path(root).expanduser()
        self._summaries: dict[str, Record] = {}
        self._listed_at, self._newest = 0, ""
        self._followed: tuple[str, int, Record | None] = ("", 0, None)

    def task(self, name: str) -> Record:
        try:
            *lines, _unfinished = self._file(name, FILE).read_text(encoding="utf-8").split("\n")
            return _gathered(name, [json.loads(line, parse_constant=str) for line in lines])
        except (OSError, LookupError, TypeError, ValueError):
            raise Failure("not_found", f"The trace {name} is damaged or gone.") from None

    def picture(self, name: str, picture: str) -> Path:
        if not PICTURE.fullmatch(picture) or not (file := self._file(name, picture)).is_file():
            raise Failure("not_found", "There is no such picture.")
        return file

    def drop_pictures(self) -> None:
        """All of them, since an earlier day's poses do not say what its pictures show."""
        for name in trace_names(self._root):
            for picture in (self._root / name).glob(PICTURES):
                picture.unlink(missing_ok=True)

    def summaries(self) -> list[Record]:
        """The oldest first."""
        kept, self._summaries = self._summaries, {}
        for name in trace_names(self._root)[-MOST_LISTED:]:
            known = kept.get(name, {})
            self._summaries[name] = known if known.get("outcome") else self._summary(name)
        return sorted(self._summaries.values(), key=lambda summary: summary["time"])

    def latest(self) -> Record | None:
        """Cheap while nothing changes."""
        try:
            if (changed := self._root.stat().st_mtime_ns) != self._listed_at:
                began = {name: self._summary(name)["time"] for name in trace_names(self._root)[-5:]}
                self._newest = max(began, key=began.__getitem__, default="")
                if time.time_ns() - changed > 1e9:  # until then, a first line may be to come
                    self._listed_at = changed
            size = self._file(self._newest, FILE).stat().st_size
            if self._followed[:2] != (self._newest, size):
                self._followed = (self._newest, size, self.task(self._newest))
        except (OSError, Failure):
            return None
        return self._followed[2]

    def _summary(self, name: str) -> Record:
        try:
            return _without_steps(self.task(name))
        except Failure as failure:
            return {"name": name, "time": 0, "damaged": failure.message}

    def _file(self, name: str, file: str) -> Path:
        if not NAME.fullmatch(name):
            raise Failure("not_found", "There is no such trace.")
        return self._root / name / file


def _gathered(name: str, records: list[Record]) -> Record:
    """A decision takes the place of the call that it completes."""
    kinds = {record["kind"]: record for record in records}
    steps = {r["number"]: r | {"details": ""} for r in records if r["kind"] in ("call", "decision")}
    task = {key: kinds["task"][key] for key in ("text", "time", "planner")}
    task["woke"] = kinds["task"].get("woke")
    ending = {"outcome": kinds.get("outcome"), "route": kinds.get("route")}
    return {"name": name, **task, "steps": list(steps.values()), **ending}


def _without_steps(task: Record) -> Record:
    return {key: value for key, value in task.items() if key not in ("steps", "route")}
