"""Running the benchmark of skills from the terminal."""

import json

from rich.console import Console
from rich.table import Table

from evolife.bench.bench_report import write_bench_report
from evolife.bench.pairing import FIGURES, compared
from evolife.bench.rounds import learn_in_rounds
from evolife.bench.scoring import Record
from evolife.bench.suites.troubles import trials
from evolife.bench.summary import summarise, summarise_families
from evolife.cli.bench import Common
from evolife.cli.measuring import conclude, gym_for, table_of
from evolife.skills.cards import EMPTY
from evolife.skills.learning import Learner
from evolife.skills.shelf import described


def measure_skills(
    learner: Learner, tasks: int, rounds: int, practice: int, validation: int, common: Common
) -> None:
    gym, seed, out = gym_for(common), common.seed, common.out
    tests, checks = trials(tasks, f"test-{seed}"), trials(validation, f"validation-{seed}")
    drawn = [trials(practice, f"practice-{seed}-{number + 1}") for number in range(rounds)]
    library, curve = learn_in_rounds(gym, learner, drawn, checks, tests)
    before = gym.score("test", tests, EMPTY)
    after = [line | {"condition": "with"} for line in gym.score("test", tests, library)]
    lines = [line | {"guide": "mixed"} for line in before + after]
    learned = compared(before, after) | curve
    rows = summarise(lines)
    (out / "results.jsonl").write_text("".join(json.dumps(line) + "\n" for line in before + after))
    (out / "library.json").write_text(library.model_dump_json(indent=2) + "\n")
    episodes, shown = [one.episode for one in tests], {"library": [*map(described, library.cards)]}
    report = (episodes, lines, rows, summarise_families(lines), learned | shown)
    write_bench_report(out / "report.html", "EvoLife benchmark: skills", *report)
    if not common.as_json:
        Console().print(_curve(learned))
    conclude([rows[0], rows[1] | learned], table_of(rows), common)


def _curve(learned: Record) -> Table:
    caption = (
        f"Tasks recovered: {len(learned['recovered'])}. Regressed: {len(learned['regressed'])}."
    )
    table = Table(
        "Round", "Cards", "SR", "SPL", "Decisions", "Calls", "Asked", "Validation", caption=caption
    )
    for point in [*learned["rounds"], learned["successes_only"]]:
        figures = [f"{point[name]:.1f}" for name in FIGURES]
        title = str(point.get("round", "1, successes only"))
        table.add_row(title, str(point["cards"]), *figures, point["verdict"])
    return table
