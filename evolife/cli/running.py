"""What the commands that play tasks have in common."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from typer import Exit

from evolife import extras
from evolife.bench.play import Wake, play
from evolife.bench.report import summary, write_report
from evolife.bench.story import Visit, load_story, shipped
from evolife.cancel import Cancel
from evolife.cli.exits import TASK_FAILED
from evolife.cli.terminal import Progress
from evolife.config import Config, PlannerConfig, configure
from evolife.errors import Failure, InputError
from evolife.sim.catalogue import catalogue_in
from evolife.sim.loading import load_world
from evolife.sim.world import World
from evolife.validation import check_folder


def probe(model: PlannerConfig) -> None:
    from evolife.agent.llm.probing import abilities_of  # openai is slow to import

    try:
        abilities_of(model, Cancel())
    except Failure as failure:
        raise InputError(failure.message) from None


def checked_config(choices: Mapping[str, object]) -> Config:
    """The configuration for a simulated run, once any endpoint is known to answer."""
    config = configure({"detector": "labels", **choices})
    if config.detector == "owl":
        extras.require("vision")
    if config.furniture:
        catalogue_in(config.furniture)
    if config.planner.name == "llm":
        probe(config.planner)
    elif config.planner.model or config.planner.base_url:
        raise InputError("--model and --base-url need --planner llm.")
    return config


def world_at(path: Path | None) -> World:
    return load_world(path or shipped("office.yaml"))


def prepare(out: Path, memory: Path, choices: Mapping[str, object]) -> Config:
    paths = {"memory": memory.expanduser().absolute(), "traces": out.absolute() / "traces"}
    config = checked_config({name: str(path) for name, path in paths.items()} | dict(choices))
    check_folder(out)
    return config


def tell_story(
    story: Path | None,
    out: Path,
    choices: Mapping[str, object],
    wake: Wake,
    how: str,
    as_json: bool,
) -> None:
    visits = load_story(story or shipped("story.yaml"))
    choices = {**choices, "meaning_model": ""}  # so that a demo downloads nothing
    # A story starts with an empty memory, and an earlier one is never deleted to make room.
    folder = out / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    perform(visits, prepare(folder, folder / "memory.db", choices), wake, out, how, as_json)


def perform(
    visits: Sequence[Visit], config: Config, wake: Wake, out: Path, how: str, as_json: bool
) -> None:
    progress = Progress(quiet=as_json)
    scores = play(visits, config, wake, progress)
    rows = json.dumps(summary(scores), indent=2)
    (out / "summary.json").write_text(rows + "\n")
    write_report(out / "report.html", scores, config, how)
    progress.finished(scores, out / "report.html")
    if as_json:
        print(rows)
    if not all(score.success for score in scores):
        raise Exit(TASK_FAILED)
