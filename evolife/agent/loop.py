"""The decision loop: look, let the planner pick a tool, run it, and repeat until it stops."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from evolife.agent.planners import Planner, planner_for
from evolife.agent.results import Call, Decision, Outcome, Result
from evolife.agent.tools import TOOLS
from evolife.agent.trace import Trace
from evolife.agent.workspace import Services, Workspace
from evolife.cancel import Cancel
from evolife.config import Config
from evolife.errors import Failure
from evolife.words import check_task, goals, same_name

FATAL = ("unavailable", "cancelled", "out_of_distance", "out_of_time")
START = "start"
Report = Callable[[Decision], None]


class Agent:
    def __init__(
        self, services: Services, config: Config, planner: Callable[[str], Planner] | None = None
    ) -> None:
        """`planner` makes a planner for a task's text. By default it is the configured one."""
        self._services, self._config = services, config
        self._planner = planner or planner_for(config.planner)

    def run(self, text: str, cancel: Cancel | None = None, report: Report | None = None) -> Outcome:
        task, cancel, budget = check_task(text), cancel or Cancel(), self._config.budget
        cancel.expire_in(budget.seconds)
        work = Workspace(self._services, self._config, task, cancel)
        trace = Trace(Path(self._config.traces).expanduser(), task, self._config.planner.name)
        planner, made = self._planner(task), 0
        status: str = "error"
        summary = "The task was interrupted."
        try:
            result = _begin(work)
            trace.add(made, Call("observe"), result, work.pose)
            while result.ending is None:
                cancel.check()
                if made == budget.decisions:
                    raise Failure("out_of_decisions", f"The task used up its {made} decisions.")
                call = planner.decide(_with_warning(result, work, made), cancel)
                cancel.check()
                result, made = _execute(call, work), made + 1
                trace.add(made, call, result, work.pose)
                if report:
                    arguments = json.dumps(call.arguments, ensure_ascii=False)
                    report(
                        Decision(
                            made, call.tool, arguments, call.reason, result.status, result.text
                        )
                    )
                if result.status in FATAL:
                    raise Failure(result.status, result.text)
            status, summary = result.ending, result.text
        except Failure as failure:
            status, summary = failure.status, failure.message
        finally:
            outcome = Outcome(status, summary, made, work.questions, work.driven, str(trace.folder))
            trace.end(outcome)
        return outcome


def _begin(work: Workspace) -> Result:
    result = work.observe("You look ahead.")
    # "Go back to the start" means that of the task before, so it must not be replaced.
    if not any(same_name(goal, START) for goal in goals(work.task)[:1]):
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
