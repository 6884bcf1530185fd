"""Live progress in the terminal, and the user as the person who answers."""

import json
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
        return sys.stdin.readline() if select.select([sys.stdin], [], [], timeout)[0] else None
