"""Running the soak from the terminal."""

import json
import os

from rich.table import Table

from evolife.bench.soak import periods, soak
from evolife.bench.suites.months import BUILDINGS, visits
from evolife.bench.workers import ONE_THREAD
from evolife.cli.bench import Common
from evolife.cli.measuring import conclude, set_up, with_progress
from evolife.errors import InputError
from evolife.validation import check_empty_folder

HEADINGS = {
    "tasks": "Tasks",
    "sr": "SR",
    "spl": "SPL",
    "questions": "Questions",
    "decisions": "Decisions",
    "false_stops": "False stops",
    "sites": "Saved sites",
    "process_mb": "Process, MB",
    "memory_mb": "Memory file, MB",
    "traces_mb": "Traces, MB",
    "log_mb": "Log, MB",
}


def measure_soak(days: int, tasks: int, common: Common) -> None:
    if common.dask or common.guide_model or common.skills:
        raise InputError("The soak takes no --dask, --guide-model or --skills.")
    if tasks < days * BUILDINGS:
        raise InputError(f"{days} days in {BUILDINGS} buildings need {days * BUILDINGS} tasks.")
    setup, out, lines = set_up(common), common.out, []
    check_empty_folder(out)
    os.environ.update(ONE_THREAD)
    lived = soak(visits(days, tasks, common.seed), setup, out.absolute())
    with (out / "results.jsonl").open("w", encoding="utf-8", buffering=1) as file:
        for line in with_progress("visits", lived, days * BUILDINGS):
            lines.append(line | {"tasks": [task | {"path": []} for task in line["tasks"]]})
            print(json.dumps(line), file=file)
    rows = periods(lines)
    spans = (dict.fromkeys((str(row["first_day"]), str(row["last_day"]))) for row in rows)
    table = Table("Days", *map(" to ".join, spans))
    for key, heading in HEADINGS.items():
        table.add_row(heading, *(f"{row[key]:g}" for row in rows))
    conclude(rows, table, common)
