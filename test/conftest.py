import json
import threading
from contextlib import ExitStack
from copy import deepcopy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from worlds import FLAT, flat

from evolife.agent.tools import TOOLS
from evolife.agent.workspace import Workspace
from evolife.cancel import Cancel
from evolife.config import configure
from evolife.sim.embedded import EmbeddedRobot
from evolife.sim.person import SimulatedPerson

USAGE = {"prompt_tokens": 1000, "completion_tokens": 50}


@pytest.fixture
def config(tmp_path):
    def make(**values):
        paths = {"memory": str(tmp_path / "memory.db"), "traces": str(tmp_path / "traces")}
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

        def wake(world, person=None, at=None, **values):
            day.close()
            answers = (lambda _: person) if person else SimulatedPerson
            return day.enter_context(EmbeddedRobot(world, config(**values), answers, at))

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


class ScriptedModel(ThreadingHTTPServer):
    """An OpenAI-compatible server that gives its `replies` in order, and repeats the last.

    A reply is a (tool, arguments) pair, a message, an HTTP status, raw bytes, or a function of the
    request that returns one of those.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), ScriptedHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.keys = [], [], []


class ScriptedHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request)
        server.keys.append(self.headers["Authorization"])
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, int):
            return self.send(reply, {"error": {"message": f"no: {server.keys[-1]}"}})
        if isinstance(reply, tuple):
            name, arguments = reply
            text = arguments if isinstance(arguments, str) else json.dumps(arguments)
            call = {"id": "x", "type": "function", "function": {"name": name, "arguments": text}}
            reply = {"role": "assistant", "content": None, "tool_calls": [call]}
        return self.send(
            200,
            {"choices": [{"message": reply}], "usage": USAGE} if isinstance(reply, dict) else reply,
        )

    def do_GET(self):
        self.send(404, {})

    def send(self, status, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ScriptedModel() as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()
