import threading
from contextlib import ExitStack
from copy import deepcopy

import pytest
from servers import ScriptedModel
from worlds import FLAT, flat

from evolife.agent.tools import TOOLS
from evolife.agent.workspace import Workspace
from evolife.cancel import Cancel
from evolife.config import configure
from evolife.sim.camera import CAMERAS
from evolife.sim.conditions import CLEAN
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.person import SimulatedPerson


@pytest.fixture
def config(tmp_path):
    def make(**values):
        paths = {"memory": str(tmp_path / "memory.db"), "traces": str(tmp_path / "traces")}
        paths |= {"console.port": 0, "console.links": str(tmp_path / ".evolife/consoles")}
        dotted = {name.replace("__", "."): value for name, value in values.items()}
        return configure({"detector": "labels", "meaning_model": "", **paths, **dotted})

    return make


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "flat.yaml").write_text(FLAT)
    return tmp_path


@pytest.fixture
def wake(config):
    """Starts a new day in a world. The robot of the day before is shut down first."""
    with ExitStack() as day:

        def wake(world, person=None, at=None, camera="mast", conditions=CLEAN, **values):
            day.close()
            answers = (lambda _: person) if person else SimulatedPerson
            robot = EmbeddedRobot(world, config(**values), answers, at, CAMERAS[camera], conditions)
            return day.enter_context(robot)

        yield wake


LIVED = {}


@pytest.fixture
def after(wake, tmp_path):
    """Starts with the memory that `days(wake)` leaves, and returns what that returned.

    The days are lived only once in a test run."""

    def after(days):
        path = tmp_path / "memory.db"
        if days not in LIVED:
            outcome = days(wake)
            wake(flat(), memory=str(tmp_path / "unused.db"))  # which closes the file
            LIVED[days] = outcome, path.read_bytes()
        path.write_bytes(LIVED[days][1])
        return deepcopy(LIVED[days][0])

    return after


class Hands:
    """Calls tools by name, and knows the truth to check them against."""

    def __init__(self, robot, config):
        self.simulator = robot.simulator
        self.work = Workspace(robot.services, config, "a test", Cancel())
        self.woke = robot.simulator.true_pose
        self.first = self.observe()

    def __getattr__(self, tool):
        return lambda **arguments: TOOLS[tool](self.work, arguments)

    @property
    def at(self):
        return self.simulator.true_pose

    def seen(self, label):
        return f"O{self.recall(query=label).things[0].id}"


@pytest.fixture
def hands(wake, config):
    return lambda world=None, **options: Hands(wake(world or flat(), **options), config())


@pytest.fixture
def model():
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
