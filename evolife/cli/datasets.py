"""Building a dataset from the terminal. Its unseen part comes from buildings of its own."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from evolife.bench.job import Job, run_job
from evolife.bench.suites.troubles import told_of, trials
from evolife.cli.bench import Common
from evolife.cli.gym import Gym
from evolife.cli.measuring import in_workers
from evolife.skills.cards import EMPTY
from evolife.skills.learning import Learner
from evolife.skills.runs import Run
from evolife.training.examples import Example, Kind, write_part
from evolife.training.recording import Recorder
from evolife.training.supervision import Supervisor

ORACLE: list[Kind] = ["generate", "edit", "consolidate"]
UNSEEN = 0.25  # as a share of the rest


def of_skills(author: Learner, tasks: int, examples: int, batch: int, common: Common) -> None:
    gym, supervisor = Gym(common), Supervisor(author, batch, str(common.seed))

    def runs(name: str, count: int) -> tuple[list[Run], list[Run]]:
        drawn = trials(count, f"{name}-{common.seed}")
        oracle = gym.demonstrate(f"{name}-oracle", drawn)
        successes = [run for run in oracle if run.success]
        return successes, oracle + gym.practise(name, drawn, EMPTY)

    seen, unseen = runs("seen", tasks), runs("unseen", max(round(UNSEEN * tasks), 2))
    kinds: list[Kind] = [*ORACLE, "contrast"]
    parts = {
        "oracle": supervisor.examples(ORACLE, *seen, examples),
        "contrast": supervisor.examples(["contrast"], *seen, examples),
        "distillation": supervisor.examples(kinds, *seen, examples),
        "unseen": supervisor.examples(kinds, *unseen, max(round(UNSEEN * examples), len(kinds))),
    }
    for part, made in parts.items():
        judged_by: dict = {} if part == "unseen" else {"library": None, "runs": []}
        _write(part, [example.model_copy(update=judged_by) for example in made], common)


def of_memory(tasks: int, common: Common) -> None:
    """The shorter half of the tasks comes first, and then the half that met more trouble."""
    gym, rng = Gym(common), random.Random(common.seed)

    def recorded(name: str, count: int) -> list[list[Example]]:
        drawn = trials(count, f"{name}-{common.seed}")
        jobs = gym.jobs([replace(one, episode=told_of(one.episode, rng)) for one in drawn])
        done = {job.key: made for job, made in in_workers(name, record, jobs, len(jobs), common)}
        return [made for job in jobs if (made := done[job.key])]

    seen, unseen = recorded("seen", tasks), recorded("unseen", max(round(UNSEEN * tasks), 2))
    seen.sort(key=len)
    parts = {"oracle": seen[: len(seen) // 2], "contrast": seen[len(seen) // 2 :]}
    for part, runs in (parts | {"distillation": seen, "unseen": unseen}).items():
        examples = [example for run in runs for example in run]
        _write(part, rng.sample(examples, len(examples)), common)


def record(job: Job) -> list[Example]:
    """Of a task that truly succeeded."""
    examples: list[Example] = []
    [line] = run_job(job, lambda brief, _: Recorder(brief, examples)).lines
    return examples * all(task["success"] for task in line["tasks"])


def _write(part: str, examples: Sequence[Example], common: Common) -> None:
    write_part(common.out, part, examples)
    kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(e.kind for e in examples).items())
    print(f"{part}.jsonl: {kinds or 'no examples'}")
