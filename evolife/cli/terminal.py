"""Live progress in the terminal, and the user as the person who answers."""

import json
import os
import select
import sys
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table
from rich.text import Text

from evolife.agent.results import Decision
from evolife.bench.play import Score
from evolife.bench.story import Visit
from evolife.bench.tasks import Task
from evolife.cli.exits import plain
from evolife.console import tasks
from evolife.console.session import Session

WAITS = {
    "waiting": "The robot has another task. Yours waits in its queue.",
    "held": "The task before yours was stopped, so yours is held. Run it from the console.",
}


class Progress:
    def __init__(self, quiet: bool) -> None:
        self._console = Console(quiet=quiet, highlight=False, markup=False, emoji=False)

    def visit_began(self, visit: Visit) -> None:
        when = "Between days" if visit.day is None else f"Day {visit.day}"
        self._console.rule(Text(plain(f"{when}: waking in {visit.title}")))

    def task_began(self, task: Task) -> None:
        for room in task.shut:
            self._console.print(plain(f"\nSomeone shuts the door of {room}."), style="italic")
        self._console.print(f"\n{plain(task.text)}", style="bold")

    def decided(self, decision: Decision) -> None:
        arguments = json.loads(decision.arguments)
        said = "" if decision.tool == "stop" else " ".join(map(str, arguments.values()))
        asking = decision.tool == "ask_human"
        line = Table.grid(padding=(0, 1))
        line.add_column(width=4, justify="right")
        line.add_row(
            Text(str(decision.number), "dim"),
            Text.assemble(
                (plain(decision.tool), "magenta" if asking else "cyan"),
                f" {plain(said)}".rstrip(),
                (f" ({decision.skill})" * bool(decision.skill), "green"),
                "\n" if asking else "  ",
                (plain(decision.text), "dim" if decision.status == "ok" else "yellow"),
            ),
        )
        self._console.print(line)

    def task_ended(self, score: Score) -> None:
        self._console.print(plain(score.verdict), style="green" if score.success else "red")

    def finished(self, scores: Sequence[Score], report: Path) -> None:
        table = Table("Day", "Task", "Result", "SPL", "Questions", "Decisions", "Driven")
        for score in scores:
            outcome, spl = score.outcome, "" if score.spl is None else f"{score.spl:.0f}"
            cells = (score.visit.day, plain(score.task.text), "done" if score.success else "failed")
            figures = (spl, outcome.questions, outcome.decisions, f"{score.driven:.1f} m")
            table.add_row(*(Text(str(cell)) for cell in (*cells, *figures)))
        self._console.print("", table)
        self._console.print(f"Report: {report}", soft_wrap=True)


class TerminalPerson:
    def ask(self, question: str, timeout: float) -> str | None:
        print(f"The robot asks: {plain(question)}\n> ", end="", file=sys.stderr, flush=True)
        return _line() if select.select([sys.stdin], [], [], timeout)[0] else None


class Follower:
    """Puts a running robot's questions to the user. Someone else may answer them first."""

    def __init__(self, robot: Session) -> None:
        self._robot, self._state, self._asked = robot, "", 0

    def __call__(self, progress: tasks.Progress) -> None:
        if progress.state != self._state and progress.state in WAITS and self._state:
            print(WAITS[progress.state], file=sys.stderr)
        self._state = progress.state if self._state else "new"
        if not (question := progress.question).id:
            return
        if question.id != self._asked:
            self._asked = question.id
            print(
                f"The robot asks: {plain(question.text)}\n> ", end="", file=sys.stderr, flush=True
            )
        if select.select([sys.stdin], [], [], 0)[0] and (said := _line().strip()):
            self._robot.answer(question.id, said)


def _line() -> str:
    """Unbuffered, or select would not see the answers that are piped in after it."""
    bytes_ = iter(lambda: os.read(sys.stdin.fileno(), 1).rstrip(b"\n"), b"")
    return b"".join(bytes_).decode(errors="replace")
