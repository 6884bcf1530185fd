"""Running the benchmark of memory from the terminal."""

from collections.abc import Sequence

from rich.table import Table

from evolife.bench.bench_report import figure, write_bench_report
from evolife.bench.living import CONDITIONS
from evolife.bench.quiz import quiz
from evolife.bench.scoring import Record
from evolife.bench.suites.lives import lives
from evolife.bench.summary import summarise, summarise_families
from evolife.cli.bench import Common
from evolife.cli.measuring import conclude, crew_for, set_up
from evolife.validation import check_folder


def measure_memory(tasks: int, ablations: bool, common: Common) -> None:
    setup, out = set_up(common), common.out
    check_folder(out)
    drawn, conditions = lives(tasks, common.seed), CONDITIONS if ablations else CONDITIONS[:2]
    lines = quiz(drawn, conditions, setup, crew_for(common), out, common.keep_pictures)
    rows, episodes = summarise_families(lines), [e for life in drawn for e in life.questions]
    title = "EvoLife benchmark: memory"
    write_bench_report(out / "report.html", title, episodes, lines, summarise(lines), rows)
    conclude(rows, _table(rows, conditions), common)


def _table(rows: Sequence[Record], conditions: Sequence[str]) -> Table:
    table = Table("SR", *conditions)
    for first in range(0, len(rows), len(conditions)):
        family = rows[first : first + len(conditions)]
        title = f"{family[0]['family']}, {family[0]['tasks']} tasks"
        table.add_row(title, *(figure(row, "sr")[0] for row in family))
    return table
