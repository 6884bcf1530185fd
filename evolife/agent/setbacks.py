"""After a failed action or a changed fact, no plan holds, so memory is asked again."""

from collections import deque
from dataclasses import replace

from evolife.agent.recalling import consult
from evolife.agent.results import Call, Result
from evolife.agent.workspace import Workspace
from evolife.memory.records import Query

FAILED = ("blocked", "unreachable")
RECENT_STEPS = 10
REPEATED = " The same call failed in the same way a moment ago."


class Setbacks:
    def __init__(self, work: Workspace, first: Result) -> None:
        self._work = work
        self._recent: deque[tuple[str, dict, str]] = deque(maxlen=RECENT_STEPS)
        self._recognised = first.recognised
        self._relied_on: set[int] = set()  # the things that memory last offered

    def review(self, call: Call, result: Result) -> Result:
        step = (call.tool, call.arguments, result.status)
        if result.status in FAILED and step in self._recent:
            result = replace(result, text=result.text + REPEATED)
        self._recent.append(step)
        if self._has_changed(result) and self._subject and not result.recalled:
            result = self._reconsider(result)
        if result.recalled:
            self._relied_on = {thing.id for thing in result.recalled.things}
        return result

    @property
    def _subject(self) -> str:
        return self._work.sought or self._work.presumed

    def _has_changed(self, result: Result) -> bool:
        before = self._recognised
        self._recognised = before if result.recognised is None else result.recognised
        gone = result.verdict in ("gone", "mistaken") or not self._relied_on.isdisjoint(result.gone)
        return result.status in FAILED or gone or before not in (None, self._recognised)

    def _reconsider(self, result: Result) -> Result:
        now = consult(self._work, Query(self._subject))
        return replace(
            result,
            details=f"{result.details}Plan afresh. {now.text}\n{now.details}",
            places=result.places + now.places,
            things=result.things + now.things,
            recalled=now.recalled,
            distances=now.distances,
        )
