"""The `evolife skills` commands that train a learner."""

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from evolife.cli import options
from evolife.cli.bench import Common
from evolife.cli.exits import clear_errors, plain
from evolife.cli.options import CORES, Batch, Jobs, Seed
from evolife.errors import InputError

app = Typer()


class Subject(StrEnum):
    skills = "skills"
    memory = "memory"


@app.command()
def dataset(
    out: Annotated[Path, Option(help="The folder for it.")],
    of: Annotated[
        Subject, Option(help="Skill edits, or the planner's use of memory.")
    ] = Subject.skills,
    tasks: Annotated[int, Option(min=2, max=10_000, help="For each executor.")] = 300,
    examples: Annotated[int, Option(min=1, max=100_000, help="Of skill edits, a stage.")] = 1000,
    batch: Batch = 10,
    learner_model: options.LearnerModel = None,
    learner_base_url: options.LearnerBaseUrl = None,
    seed: Seed = 0,
    jobs: Jobs = CORES,
) -> None:
    """Build the examples that `train` takes, from runs in the simulator."""
    with clear_errors():
        from evolife.bench import datasets
        from evolife.cli.learning import learner_for
        from evolife.cli.measuring import gym_for
        from evolife.training.examples import write_part

        author = learner_for(learner_model, learner_base_url)
        if (out / "unseen.jsonl").exists():
            raise InputError(f"{out} holds a dataset already. Name another folder.")
        gym = gym_for(Common(out, seed, jobs))
        if of == Subject.skills:
            parts = datasets.of_skills(gym, author, tasks, examples, batch, seed)
        else:
            parts = datasets.of_memory(gym, tasks, seed)
        for part, made in parts.items():
            write_part(out, part, made)
            kinds = ", ".join(f"{n} {kind}" for kind, n in Counter(e.kind for e in made).items())
            print(f"{part}.jsonl: {kinds or 'no examples'}")


@app.command()
def train(
    data: Annotated[Path, Argument(help="A folder that `dataset` made.")],
    out: Annotated[Path, Option(help="The folder for the model. An unfinished run resumes.")],
    student: Annotated[str, Option(help="A chat model's hub name or folder.")],
    teacher: Annotated[str, Option(help="A stronger one with the same tokenizer.")],
    steps: Annotated[int, Option(min=1, help="Of each supervised stage.")] = 250,
    distil_steps: Annotated[int, Option(min=1, help="Of distillation.")] = 100,
    batch: Annotated[int, Option(min=1, help="Examples a step.")] = 8,
    rate: Annotated[float, Option(min=0, help="The supervised learning rate.")] = 1e-5,
    distil_rate: Annotated[float, Option(min=0, help="That of distillation.")] = 1e-6,
    reply_tokens: Annotated[int, Option(min=1, help="The longest reply to sample.")] = 2048,
    unseen: Annotated[int, Option(min=1, help="Examples to judge each stage on.")] = 100,
    seed: Annotated[int, Option(help="For the order of examples, and for sampling.")] = 0,
) -> None:
    """Train a learner: two supervised stages, and then distillation on its own samples."""
    with clear_errors():
        from evolife import extras
        from evolife.training.examples import read_dataset

        examples = read_dataset(data)
        extras.require("train")
        from evolife.training.trainer import Recipe, Trainer

        sizes = (steps, distil_steps, batch, rate, distil_rate, reply_tokens, unseen, seed)
        for row in Trainer(examples, Recipe(student, teacher, *sizes), out).run():
            whole = f"{row['whole']} of {len(row['replies'])} replies wholly so"
            print(f"After {row['after']}: {row['valid']} of {row['written']} valid, and {whole}.")
        print(plain(f"The model is in {out / 'model'}."))
