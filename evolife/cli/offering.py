"""The three kinds of robot that `evolife mcp` offers."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from evolife.bench.episodes import load_episodes
from evolife.bench.job import GuideMode, Job, Setup
from evolife.bench.steered import SteeredEpisode
from evolife.cli.running import checked_config, prepare, world_at
from evolife.console.client import connect
from evolife.console.mcp_server import serve
from evolife.errors import InputError
from evolife.sim.session import session_in
from evolife.validation import check_folder


def running_robot(link: str) -> None:
    with connect(link) as robot:
        serve(robot, robot.task)


def simulated_world(world: Path, memory: Path, out: Path, settings: Mapping[str, object]) -> None:
    loaded = world_at(world)
    with session_in(loaded, prepare(out, memory, settings)) as robot:
        serve(robot, robot.task)


def episode(
    file: Path, name: str | None, out: Path, guide: GuideMode, settings: Mapping[str, object]
) -> None:
    chosen = [one for one in load_episodes(file, revisit=False) if name in (None, one.id)]
    if not chosen:
        raise InputError(f"{file} has no episode {name}.")
    setup = Setup(config=checked_config({**settings, "meaning_model": ""}), guide=guide)
    check_folder(out)
    job = Job(chosen[0], setup, ("alone" if guide == "off" else "guided",), keep_pictures=True)
    with closing(SteeredEpisode(job, out)) as steered:
        serve(steered, None)
