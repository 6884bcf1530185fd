"""One task's record: trace.jsonl and its pictures, in a folder of their own."""

import json
import os
import re
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

from evolife.agent.results import Call, Outcome, Result
from evolife.errors import Failure, InputError
from evolife.geometry import Pose, mileage
from evolife.mapping.plan import placement, png_of
from evolife.skills.situation import Situation
from evolife.waypoints.service import Overview

FILE, MAP, PICTURES = "trace.jsonl", "map.png", "V*.jpg"
NAME = re.compile(r"\d{8}-\d{6}-\w+", re.ASCII)


class Trace:
    def __init__(self, root: Path, task: str, planner: str, woke: float) -> None:
        try:
            root.mkdir(parents=True, exist_ok=True)
            self.folder = Path(tempfile.mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=root))
        except OSError as error:
            raise InputError(_unwritable(root, error)) from None
        self._write("task", text=task, planner=planner, woke=woke)

    def began(self, number: int, call: Call, skill: str) -> None:
        """So that whoever follows the file knows why the robot moves, while it does."""
        self._write("call", **_fields(number, call), skill=skill)

    def add(
        self, number: int, call: Call, skill: str, result: Result, pose: Pose, situation: Situation
    ) -> None:
        """Decision 0 is the look that every task starts with."""
        for picture in result.pictures:
            self._save(f"{picture.id}.jpg", picture.encoded, "wb")
        candidates = result.candidates and {
            name: one.point.round(2).tolist() for name, one in result.candidates.items()
        }
        self._write(
            "decision",
            **_fields(number, call),
            skill=skill,
            usage=asdict(call.usage),
            status=result.status,
            text=result.text,
            details=result.details,
            pictures=[f"{picture.id}.jpg" for picture in result.pictures],
            answer=result.exchange.answer if result.exchange else None,
            pose=astuple(pose),
            candidates=candidates,
            goal=situation.goal,
            facts=sorted(situation.facts),
            surprised=situation.surprised,
        )

    def skill_ended(self, name: str, ending: str) -> None:
        self._write("skill", name=name, ending=ending)

    def keep_route(self, overview: Overview, driven: float) -> None:
        to_go = mileage(overview.trail[::-1])[::-1]
        path = overview.trail[to_go <= driven + 0.05]
        self._save(MAP, png_of(overview.grid), "wb")
        self._write("route", path=path.round(2).tolist(), map=placement(overview.grid))

    def end(self, outcome: Outcome) -> None:
        self._write("outcome", **asdict(outcome))

    def _write(self, kind: str, **fields: Any) -> None:
        line = json.dumps({"kind": kind, "time": time.time(), **fields}) + "\n"
        self._save(FILE, line.encode(), "ab")

    def _save(self, name: str, content: bytes, mode: str) -> None:
        """Half a line would spoil the whole file, so a write that fails is taken back."""
        file, size = self.folder / name, None
        try:
            with file.open(mode) as opened:
                size = opened.tell()
                opened.write(content)
        except OSError as error:
            with suppress(OSError):
                if size is not None:
                    os.truncate(file, size)
            raise Failure("unavailable", _unwritable(self.folder.parent, error)) from None


def _unwritable(root: Path, error: OSError) -> str:
    return f"Cannot write traces in {root}: {error.strerror}."


def trace_names(root: Path) -> list[str]:
    """The oldest first."""
    return sorted(path.name for path in root.glob("*") if NAME.fullmatch(path.name))


def _fields(number: int, call: Call) -> dict[str, Any]:
    return {"number": number, "tool": call.tool, "arguments": call.arguments, "reason": call.reason}


def read_decisions(folder: Path) -> list[dict[str, Any]]:
    records = map(json.loads, (folder / FILE).read_text(encoding="utf-8").splitlines())
    return [record for record in records if record["kind"] == "decision"]
