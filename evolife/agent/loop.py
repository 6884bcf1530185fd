"""The decision loop: look, let the planner pick a tool, run it, and repeat until it stops."""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evolife.agent.execution import Execution, library_of
from evolife.agent.opening import first_look, read_task
from evolife.agent.planners import MakePlanner, planner_for
from evolife.agent.results import Outcome, Report, Result
from evolife.agent.spending import Spending
from evolife.agent.tools.loading import toolbox
from evolife.agent.trace import Trace
from evolife.agent.trace_budget import TraceBudget
from evolife.agent.workspace import Services, Workspace
from evolife.cancel import Cancel
from evolife.config import Config
from evolife.errors import Failure
from evolife.jpeg import check_picture
from evolife.memory.records import Event
from evolife.words import check_task, goals


class Agent:
    def __init__(
        self,
        services: Services,
        config: Config,
        planner: MakePlanner | None = None,
        tools: Iterable[Callable[..., Result]] = (),
    ) -> None:
        self._services, self._config, self.tools = services, config, toolbox(config.tools, tools)
        self._woke, self._traces = time.time(), Path(config.traces).expanduser()
        self._trace_budget = TraceBudget(self._traces, config.trace_megabytes * 1e6)
        self.on_result: Callable[[Result], None] = lambda _: None
        self._planner = planner or planner_for(config.planner, self.tools)

    def run(
        self,
        text: str,
        picture: bytes = b"",
        cancel: Cancel | None = None,
        report: Report | None = None,
        planner: MakePlanner | None = None,
    ) -> Outcome:
        config, cancel = self._config, cancel or Cancel()
        text, picture = check_task(text), check_picture(picture)
        cancel.expire_in(config.budget.seconds)
        work, spent = Workspace(self._services, config, text, cancel), Spending(config.budget)
        name = "client" if planner else config.planner.name
        trace = Trace(self._traces, text, name, self._woke)
        status, summary = "error", "The task was interrupted."
        try:
            cancel.check()
            library = library_of(self._services.memory)
            brief = read_task(work, picture, bool(library.cards))
            deciding = (planner or self._planner)(brief, cancel)
            execution = Execution(work, self.tools, library, spent, trace, report)
            result = execution.begin(first_look(work))
            while result.ending is None:
                cancel.check()
                spent.check()
                self.on_result(result)
                warning = spent.warning(work.driven)
                call = deciding.decide(replace(result, details=result.details + warning), cancel)
                spent.add(call.usage)
                result = execution.carry_out(call)
            status, summary = result.ending, result.text
        except Failure as failure:
            status, summary = failure.status, failure.message
        finally:
            if status != "unavailable":  # they may be what does not answer
                _record_ending(work, trace, status)
            tally = (spent.calls, work.questions, work.driven, spent.tokens, spent.cost)
            outcome = Outcome(status, summary, spent.decisions, *tally, str(trace.folder))
            with suppress(Failure):  # a full disk must not hide how the task ended
                trace.end(outcome)
            with suppress(OSError):
                self._trace_budget.spend(trace.folder)
        return outcome


def _record_ending(work: Workspace, trace: Trace, status: str) -> None:
    subject = work.sought or "".join(goal.name for goal in goals(work.task)[-1:])
    with suppress(Failure):
        work.services.memory.record(Event("task", subject, work.task, status, work.pose))
        trace.keep_route(work.services.waypoints.overview(), work.driven)
