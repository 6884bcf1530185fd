"""Running the benchmark of skills from the terminal."""

import json
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table

from evolife.bench.bench_report import write_bench_report
from evolife.bench.pairing import FIGURES, compared, means
from evolife.bench.scoring import Record
from evolife.bench.suites.troubles import trials
from evolife.bench.summary import summarise, summarise_families
from evolife.cli.bench import Common
from evolife.cli.gym import Gym
from evolife.cli.measuring import conclude, table_of
from evolife.skills.cards import EMPTY, Library
from evolife.skills.edits import applied
from evolife.skills.learning import Learner, learn
from evolife.skills.runs import Run
from evolife.skills.shelf import described


def measure_skills(
    learner: Learner, tasks: int, rounds: int, practice: int, validation: int, common: Common
) -> None:
    gym, seed, out = Gym(common), common.seed, common.out
    tests, checks = trials(tasks, f"test-{seed}"), trials(validation, f"validation-{seed}")

    def improved(library: Library, runs: Sequence[Run]) -> tuple[Library, Record]:
        """The test tasks are only reported on. They decide nothing."""
        found = learn(learner, library, runs)
        proposed = applied(library, found.edits)
        harm = gym.harm(checks, library, proposed) if found.edits else ""
        library = library if harm else proposed
        verdict = f"Refused: {harm}" if harm else "Adopted" if found.edits else "No edits"
        edits = {"edits": [*map(str, found.edits)], "rejected": found.rejected}
        return library, point(library) | edits | {"verdict": verdict}

    def point(library: Library) -> Record:
        return {"cards": len(library.cards), **means(gym.score("test", tests, library))}

    library, runs, curve = EMPTY, [], [{"round": 0, **point(EMPTY), "verdict": ""}]
    for number in range(1, rounds + 1):
        drawn = trials(practice, f"practice-{seed}-{number}")
        runs += gym.practise(f"practice-{number}", drawn, library)
        if number == 1:  # later runs use what was learned from failures too
            successes_only = improved(EMPTY, [run for run in runs if run.success])[1]
        library, reached = improved(library, runs)
        curve.append({"round": number, **reached})

    before = gym.score("test", tests, EMPTY)
    after = [line | {"condition": "with"} for line in gym.score("test", tests, library)]
    lines = [line | {"guide": "mixed"} for line in before + after]
    learned = compared(before, after) | {"rounds": curve, "successes_only": successes_only}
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
