"""`make faults`: its options, its file and its table."""

import json
import random
from collections.abc import Sequence
from dataclasses import asdict
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table

from evolife.cli import options
from evolife.cli.exits import TASK_FAILED, clear_errors
from evolife.cli.measuring import with_progress
from evolife.errors import InputError
from evolife.validation import check_empty_folder
from standalone.faults import KINDS
from standalone.ordeal import Trial, trials


def main(
    out: options.Out = Path("runs/faults"),
    faults: Annotated[int, typer.Option(min=1, help="How many. The kinds take turns.")] = 100,
    kind: Annotated[list[str] | None, typer.Option(help="Only these kinds.")] = None,
    seed: int = 0,
) -> None:
    with clear_errors():
        if unknown := set(kind or ()) - set(KINDS):
            raise InputError(f"{unknown.pop()} is not among the kinds: {', '.join(KINDS)}.")
        check_empty_folder(out)
        drawn, done = list(islice(cycle(kind or KINDS), faults)), []
        random.Random(seed).shuffle(drawn)
        with (out / "results.jsonl").open("w", encoding="utf-8", buffering=1) as file:
            for trial in with_progress("faults", trials(drawn, out.absolute(), seed), faults):
                done.append(trial)
                print(json.dumps(asdict(trial)), file=file)
    Console().print(_table(done))
    raise typer.Exit(TASK_FAILED if any(trial.broken for trial in done) else 0)


def _table(done: Sequence[Trial]) -> Table:
    table = Table("Fault", "Times", "Succeeded anyway", "Longest to end, s", "Broken promises")
    for kind in KINDS:
        if own := [trial for trial in done if trial.fault == kind]:
            succeeded = sum(trial.ending.succeeded for trial in own)
            broken = "\n".join(promise for trial in own for promise in trial.broken) or "none"
            longest = max(trial.seconds for trial in own)
            table.add_row(kind, str(len(own)), str(succeeded), f"{longest:.1f}", broken)
    return table


if __name__ == "__main__":
    typer.run(main)
