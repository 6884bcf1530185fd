"""The parts of a dataset to train on. The unseen one comes from buildings of its own."""

import random
from dataclasses import replace

from evolife.bench.gym import Gym
from evolife.bench.job import Job, run_job
from evolife.bench.suites.troubles import told_of, trials
from evolife.skills.cards import EMPTY
from evolife.skills.learning import Learner
from evolife.skills.runs import Run
from evolife.training.examples import Example, Kind
from evolife.training.recording import Recorder
from evolife.training.supervision import Supervisor

ORACLE: list[Kind] = ["generate", "edit", "consolidate"]
UNSEEN = 0.25  # as a share of the rest
Parts = dict[str, list[Example]]


def of_skills(gym: Gym, author: Learner, tasks: int, examples: int, batch: int, seed: int) -> Parts:
    supervisor = Supervisor(author, batch, str(seed))

    def runs(name: str, count: int) -> tuple[list[Run], list[Run]]:
        drawn = trials(count, f"{name}-{seed}")
        oracle = gym.demonstrate(f"{name}-oracle", drawn)
        successes = [run for run in oracle if run.success]
        return successes, oracle + gym.practise(name, drawn, EMPTY)

    seen, unseen = runs("seen", tasks), runs("unseen", max(round(UNSEEN * tasks), 2))
    kinds: list[Kind] = [*ORACLE, "contrast"]
    taught = {
        "oracle": supervisor.examples(ORACLE, *seen, examples),
        "contrast": supervisor.examples(["contrast"], *seen, examples),
        "distillation": supervisor.examples(kinds, *seen, examples),
    }
    never_judged: dict = {"library": None, "runs": []}
    parts = {
        part: [example.model_copy(update=never_judged) for example in made]
        for part, made in taught.items()
    }
    judged = supervisor.examples(kinds, *unseen, max(round(UNSEEN * examples), len(kinds)))
    return parts | {"unseen": list(judged)}


def of_memory(gym: Gym, tasks: int, seed: int) -> Parts:
    """The shorter half of the tasks comes first, and then the half that met more trouble."""
    rng = random.Random(seed)

    def recorded(name: str, count: int) -> list[list[Example]]:
        drawn = trials(count, f"{name}-{seed}")
        jobs = gym.jobs([replace(one, episode=told_of(one.episode, rng)) for one in drawn])
        done = {job.key: made for job, made in gym.crew.finish(name, record, jobs, len(jobs))}
        return [made for job in jobs if (made := done[job.key])]

    seen, unseen = recorded("seen", tasks), recorded("unseen", max(round(UNSEEN * tasks), 2))
    seen.sort(key=len)
    half = len(seen) // 2
    runs = {"oracle": seen[:half], "contrast": seen[half:], "distillation": seen, "unseen": unseen}
    parts = {part: [example for run in own for example in run] for part, own in runs.items()}
    return {part: rng.sample(examples, len(examples)) for part, examples in parts.items()}


def record(job: Job) -> list[Example]:
    """Of a task that truly succeeded."""
    examples: list[Example] = []
    [line] = run_job(job, lambda brief, _: Recorder(brief, examples)).lines
    return examples * all(task["success"] for task in line["tasks"])
