"""The `evolife bench` commands."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from evolife.cli import options
from evolife.cli.exits import clear_errors
from evolife.cli.options import Guide
from evolife.errors import InputError

app = Typer(no_args_is_help=True, help="Measure a planner in the simulator.")
Share = Annotated[float, Option(min=0, max=1, help="For this share of questions.")]
Tasks = Annotated[int, Option(min=1, max=10_000, help="How many to draw.")]
Alone = Annotated[bool, Option(help="Also run with no guide, which takes longest.")]
MapFile = Annotated[
    Path | None, Option("--map", help="A ROS map's YAML. By default, generated office floors.")
]


class Camera(StrEnum):
    mast = "mast"
    turtlebot4 = "turtlebot4"


@dataclass(frozen=True)
class Common:
    """The options of every benchmark."""

    out: Annotated[Path, Option(help="The folder for the results. An unfinished run resumes.")]
    seed: Annotated[int, Option(help="For the tasks that are drawn, and for the guide.")] = 0
    jobs: options.Jobs = options.CORES
    dask: Annotated[str | None, Option(help="A Dask scheduler's address, to run there.")] = None
    planner: options.Planner = options.PlannerName.builtin
    model: options.Model = None
    base_url: options.BaseUrl = None
    price_in: options.Price = 0.0
    price_out: options.Price = 0.0
    max_cost: options.MaxCost = None
    detector: options.Detector = options.DetectorName.labels
    furniture: options.Furniture = False
    furniture_folder: options.FurnitureFolder = None
    camera: Annotated[Camera, Option(help="turtlebot4's is low and narrow.")] = Camera.mast
    conditions: options.Conditions = "clean"
    guide: Annotated[Guide, Option(help="directions never confirms an arrival.")] = Guide.full
    guide_vague: Share = 0.0
    guide_wrong: Share = 0.0
    guide_silent: Share = 0.0
    guide_model: Annotated[str | None, Option(help="A model to play the guide.")] = None
    guide_base_url: Annotated[str | None, Option(help="Its endpoint, if not --base-url.")] = None
    skills: Annotated[Path | None, Option(help="An exported skill library to use.")] = None
    max_decisions: options.MaxDecisions = None
    max_metres: options.MaxMetres = None
    max_seconds: options.MaxSeconds = None
    keep_pictures: Annotated[bool, Option(help="Keep the traces' pictures too.")] = False
    as_json: options.Json = False


def benchmark(function: Callable[..., None]) -> None:
    """Adds a command whose first parameter, a `Common`, is spread into options."""
    shared = inspect.signature(Common).parameters
    own = list(inspect.signature(function).parameters.values())[1:]

    def command(**values: Any) -> None:
        with clear_errors():
            function(Common(**{name: values.pop(name) for name in shared}), **values)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    app.command(function.__name__, help=function.__doc__)(command)


@benchmark
def episodes(
    common: Common,
    file: Annotated[Path, Argument(help="One episode a line, as JSON.")],
    revisit: Annotated[bool, Option(help="Run each again on a new day, with no guide.")] = False,
    stairs: Annotated[bool, Option(help="Put a stairwell on each shortest path.")] = False,
) -> None:
    """Object search, instance search and sequences, from a file."""
    from evolife.bench.episodes import load_episodes
    from evolife.bench.stairwells import with_stairwell
    from evolife.cli.measuring import measure

    loaded = load_episodes(file, revisit)
    if stairs and not (loaded := list(filter(None, map(with_stairwell, loaded)))):
        raise InputError(f"No episode of {file} has room for a stairwell and a way round it.")
    measure(file.name, loaded, common, revisit=revisit)


@benchmark
def floors(
    common: Common, tasks: Tasks = 60, map_file: MapFile = None, alone: Alone = True
) -> None:
    """Far goals on large floors: alone, guided, and again the next day."""
    from evolife.bench.suites.tasks import floor_episodes
    from evolife.cli.measuring import measure

    drawn = floor_episodes(tasks, common.seed, map_file)
    measure("floors", drawn, common, revisit=True, also_alone=alone)


@benchmark
def routes(
    common: Common, tasks: Tasks = 30, map_file: MapFile = None, alone: Alone = True
) -> None:
    """Route instructions with turns and landmarks. They are meant for the llm planner."""
    from evolife.bench.suites.tasks import route_episodes
    from evolife.cli.measuring import measure

    drawn = route_episodes(tasks, common.seed, map_file)
    measure("routes", drawn, common, revisit=True, also_alone=alone)


@benchmark
def memory(
    common: Common,
    tasks: Annotated[int, Option(min=1, max=10_000, help="How many of each family.")] = 50,
    ablations: Annotated[bool, Option(help="Also run without each store in turn.")] = True,
) -> None:
    """Things seen in passing, things that moved, locked doors and a household's habits."""
    from evolife.cli.measuring_memory import measure_memory

    measure_memory(tasks, ablations, common)


@benchmark
def skills(
    common: Common,
    tasks: Annotated[int, Option(min=1, max=10_000, help="How many to test on.")] = 100,
    rounds: Annotated[int, Option(min=1, max=100, help="Of learning.")] = 3,
    practice: Annotated[int, Option(min=1, max=10_000, help="Tasks to learn from a round.")] = 50,
    validation: options.Validation = 30,
    learner_model: options.LearnerModel = None,
    learner_base_url: options.LearnerBaseUrl = None,
) -> None:
    """Learn skills in some buildings, and test them in others, task for task against none."""
    from evolife.cli.learning import learner_for
    from evolife.cli.measuring_skills import measure_skills

    learner = learner_for(learner_model, learner_base_url)
    measure_skills(learner, tasks, rounds, practice, validation, common)


@benchmark
def soak(
    common: Common,
    days: Annotated[int, Option(min=1, max=3650, help="How long the robot lives.")] = 30,
    tasks: Annotated[int, Option(min=1, max=100_000, help="In all.")] = 500,
) -> None:
    """One robot and one memory, day after day in three buildings that change every night."""
    from evolife.cli.measuring_soak import measure_soak

    measure_soak(days, tasks, common)


@app.command()
def speed(
    out: Annotated[Path, Option(help="The folder for the summary.")],
    seed: Annotated[int, Option(help="For the data and the queries.")] = 0,
    scenes: Annotated[int, Option(min=100, help="There are ten times as many events.")] = 100_000,
    repeats: Annotated[int, Option(min=1, help="Routes, and half as many of the others.")] = 50,
    map_file: MapFile = None,
    as_json: options.Json = False,
) -> None:
    """Time locating, routes, recall and a decision, each beside a baseline."""
    with clear_errors():
        from evolife.cli.measuring_speed import measure_speed

        measure_speed(scenes, repeats, map_file, Common(out, seed, as_json=as_json))
