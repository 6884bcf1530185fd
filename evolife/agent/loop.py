"""The decision loop: look, let the planner pick a tool, run it, and repeat until it stops."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evolife.agent.planners import Planner, planner_for
from evolife.agent.results import Brief, Call, Decision, Outcome, Result
from evolife.agent.setbacks import Setbacks
from evolife.agent.tools import TOOLS
from evolife.agent.trace import Trace
from evolife.agent.workspace import Services, Workspace
from evolife.cancel import Cancel
from evolife.config import Config
from evolife.errors import Failure
from evolife.memory.records import START, Event
from evolife.words import check_task, goals, same_name

FATAL = ("unavailable", "cancelled", "halted", "out_of_distance", "out_of_time")
Report = Callable[[Decision], None]


class Agent:
    def __init__(
        self, services: Services, config: Config, planner: Callable[[Brief], Planner] | None = None
    ) -> None:
        self._services, self._config = services, config
        self.on_result: Callable[[Result], None] = lambda _: None
        self._planner = planner or planner_for(config.planner)

    def run(
        self,
        text: str,
        picture: bytes = b"",
        cancel: Cancel | None = None,
        report: Report | None = None,
    ) -> Outcome:
        config, cancel = self._config, cancel or Cancel()
        brief = Brief(check_task(text), picture, config.ask_people)
        cancel.expire_in(config.budget.seconds)
        work = Workspace(self._services, config, brief.text, cancel)
        trace = Trace(Path(config.traces).expanduser(), brief.text, config.planner.name)
        calls: list[Call] = []
        status, summary = "error", "The task was interrupted."
        try:
            setbacks = Setbacks(work)
            planner, result = self._planner(brief), _begin(work)
            trace.add(0, Call("observe"), result, work.pose)
            while result.ending is None:
                cancel.check()
                if len(calls) == config.budget.decisions:
                    raise Failure("out_of_decisions", f"The task used its {len(calls)} decisions.")
                self.on_result(result)
                call = planner.decide(_with_warning(result, work, len(calls)), cancel)
                cancel.check()
                calls.append(call)
                result = setbacks.review(call, _execute(call, work))
                trace.add(len(calls), call, result, work.pose)
                if report:
                    report(_decision(len(calls), call, result))
                if result.status in FATAL:
                    raise Failure(result.status, result.text)
            status, summary = result.ending, result.text
        except Failure as failure:
            status, summary = failure.status, failure.message
        finally:
            _record_ending(work, status)
            read, written = (sum(call.tokens[side] for call in calls) for side in (0, 1))
            cost = (read * config.planner.price_in + written * config.planner.price_out) / 1e6
            tally = (len(calls), work.questions, work.driven, read + written, cost)
            outcome = Outcome(status, summary, *tally, str(trace.folder))
            trace.end(outcome)
        return outcome


def _record_ending(work: Workspace, status: str) -> None:
    subject = work.sought or "".join(goal.name for goal in goals(work.task)[-1:])
    if status != "unavailable":  # memory may be what does not answer
        with suppress(Failure):
            work.services.memory.record(Event("task", subject, work.task, status, work.pose))


def _decision(number: int, call: Call, result: Result) -> Decision:
    arguments = json.dumps(call.arguments, ensure_ascii=False)
    return Decision(number, call.tool, arguments, call.reason, result.status, result.text)


def _begin(work: Workspace) -> Result:
    result = work.observe("You look ahead.")
    # "Go back to the start" means that of the task before, so it must not be replaced.
    if not any(same_name(goal.name, START) for goal in goals(work.task)[:1]):
        description = "Where the latest task began."
        work.services.memory.remember(START, description, work.pose, work.snapshots(), [], 0)
    return result


def _execute(call: Call, work: Workspace) -> Result:
    try:
        if call.problem:
            raise Failure("invalid", call.problem)
        if call.tool not in TOOLS:
            raise Failure("invalid", f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
        return TOOLS[call.tool](work, call.arguments)
    except Failure as failure:
        return Result(failure.message, failure.status)


def _with_warning(result: Result, work: Workspace, made: int) -> Result:
    budget = work.config.budget
    decisions, metres = budget.decisions - made, budget.metres - work.driven
    if decisions > 0.2 * budget.decisions and metres > 0.2 * budget.metres:
        return result
    left = f"Left for this task: {decisions} decisions and {metres:.0f} m.\n"
    return replace(result, details=result.details + left)
