"""Learning from a robot's traces, from the terminal."""

import sys
from collections.abc import Sequence
from pathlib import Path

from evolife.bench.episodes import load_episodes
from evolife.bench.pairing import harm, means
from evolife.bench.suites.troubles import Trial, trials
from evolife.cli.bench import Common
from evolife.cli.exits import plain
from evolife.cli.measuring import gym_for
from evolife.errors import InputError
from evolife.memory.archive import Archive
from evolife.skills.edits import applied
from evolife.skills.learning import Learner, learn
from evolife.skills.mining import Miner
from evolife.skills.runs import Run, read_run, trace_files
from evolife.skills.shelf import Shelf

MOST_TRACES = 2000


def learner_for(model: str | None, base_url: str | None) -> Learner:
    if not (model or base_url):
        return Miner()
    from evolife.skills.asking import ModelLearner  # openai is slow to import

    return ModelLearner(model or "", base_url or "")


def learn_from(
    paths: Sequence[Path],
    memory: Path,
    learner: Learner,
    batch: int,
    validation: int | Path,
    common: Common,
) -> None:
    runs, gym = _read(paths), gym_for(common)
    if isinstance(validation, Path):
        checks = [Trial(one, "helpful", None) for one in load_episodes(validation, revisit=False)]
    else:
        checks = trials(validation, f"validation-{common.seed}")
    with Archive(memory, "edit") as archive:
        version, library = Shelf(archive.skills).load()
    found = learn(learner, library, runs, batch)
    print(f"Read {len(runs)} runs, of which {sum(run.success for run in runs)} succeeded.")
    for line in [*(f"Rejected {reason}" for reason in found.rejected), *map(str, found.edits)]:
        print(plain(f"  {line}"))
    if not found.edits:
        print(f"There is nothing to change. Version {version} stays.")
        return
    proposed = applied(library, found.edits)
    scores = [gym.score("validation", checks, one) for one in (library, proposed)]
    old, new = map(means, scores)
    used = gym.cards_used("validation", checks, proposed)
    figures = ", ".join(f"{name} {old[name]:.1f} to {new[name]:.1f}" for name in old)
    print(f"On {sum(len(one.episode.tasks) for one in checks)} validation tasks: {figures}.")
    if unused := [e.card.name for e in found.edits if e.card and e.card.name not in used]:
        print(f"The {common.planner} planner never ran these there: {', '.join(unused)}.")
    if worse := harm(*scores):
        print(f"Not adopted, since {worse}. Version {version} stays.")
        return
    with Archive(memory, "edit") as archive:
        note = f"Learned from {len(runs)} runs. Validation: {figures}."
        print(f"Adopted as version {Shelf(archive.skills).keep(proposed, note, after=version)}.")


def _read(paths: Sequence[Path]) -> list[Run]:
    runs = {file: read_run(file) for file in trace_files(paths)[-MOST_TRACES:]}
    for file in (file for file, run in runs.items() if run is None):
        print(plain(f"Left out {file}: it is unfinished, or records no facts."), file=sys.stderr)
    if not any(runs.values()):
        raise InputError(f"There is no trace of a finished task in {', '.join(map(str, paths))}.")
    return [run for run in runs.values() if run]
