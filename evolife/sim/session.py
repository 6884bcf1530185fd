"""A simulated robot for Python programs."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path

from evolife.agent.results import Result
from evolife.config import Config, configure
from evolife.console.session import Session
from evolife.console.tasks import Tasks
from evolife.sim.live import LiveRobot
from evolife.sim.loading import load_world
from evolife.sim.world import World

Tools = Iterable[Callable[..., Result]]


def simulate(
    world: str | Path, folder: str | Path, tools: Tools = (), **settings: object
) -> Session:
    """Its memory and traces go in `folder`. A setting's dot is written __, as in budget__metres."""
    own = {"memory": str(Path(folder, "memory.db")), "traces": str(Path(folder, "traces"))}
    given = {name.replace("__", "."): value for name, value in settings.items()}
    return session_in(
        load_world(Path(world)), configure({"detector": "labels"} | own | given), tools
    )


def session_in(world: World, config: Config, tools: Tools = ()) -> Session:
    stack = ExitStack()
    tasks = Tasks(stack.enter_context(LiveRobot(world, config, tools=tools)))
    stack.callback(tasks.close)
    return Session(tasks, on_close=stack.close)
