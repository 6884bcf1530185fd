"""A stand-in for `ros2 launch`: starts the simulated robot's nodes, and always ends them."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml

from evolife.config import Config, settings
from evolife.errors import InputError
from evolife.sim import gazebo
from evolife.sim.conditions import CLEAN, Conditions
from evolife.sim.world import World
from evolife_ros.graph import RESPAWN_DELAY
from evolife_ros.isolation import isolate
from evolife_ros.node import Node
from standalone.domains import client, own_domain
from standalone.programs import BRIDGE, EMBEDDED, GAZEBO, GAZEBO_PREFIX, command

START_SECONDS = 120.0
END_SECONDS = 6.0


@dataclass(frozen=True)
class Graph:
    node: Node  # a client in the same domain, already spinning
    processes: dict[str, subprocess.Popen]
    folder: Path
    domain: int
    own_parameters: dict[str, object]  # those that the configuration lacks

    def respawn(self, name: str, config: Config | None = None) -> None:
        """Starts a node that has ended again, as the launch files do."""
        if config:
            _write_parameters(self.folder, config, self.own_parameters)
        self.processes[name].wait(END_SECONDS)
        time.sleep(RESPAWN_DELAY)
        self.processes[name] = _start(name, self.folder, self.domain)
        _await_ready({name: self.processes[name]}, self.folder)


@contextmanager
def launch(
    world: World,
    config: Config,
    folder: Path,
    speed: float,
    names: Sequence[str] = EMBEDDED,
    person: bool = True,
    defects: Conditions = CLEAN,
) -> Iterator[Graph]:
    """The nodes' parameters and logs go in `folder`. With a `speed` of 0 they keep real time."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "world.json").write_text(world.model_dump_json())
    (conditions := folder / "conditions.yaml").write_text(yaml.safe_dump(defects.model_dump()))
    if GAZEBO in names:
        if not GAZEBO_PREFIX.exists():
            raise InputError("Gazebo is not installed. Run make gazebo.")
        gazebo.export(world, folder, speed)
    own = {"use_sim_time": bool(speed), "world": str(folder / "world.json"), "speed": speed}
    _write_parameters(
        folder, config, own := own | {"person": person, "conditions": str(conditions)}
    )

    isolate(os.environ)
    os.environ["ROS_LOG_DIR"] = str(folder / "ros")
    with ExitStack() as stack:
        domain = stack.enter_context(own_domain())
        node = stack.enter_context(client(domain))
        processes: dict[str, subprocess.Popen] = {}
        stack.callback(_end, processes)
        for name in names:
            processes[name] = _start(name, folder, domain)
        _await_ready(processes, folder)
        yield Graph(node, processes, folder, domain, own)


def _write_parameters(folder: Path, config: Config, own: dict[str, object]) -> None:
    parameters = {name: value for name, value, _ in settings(config)} | own
    text = yaml.safe_dump({"/**": {"ros__parameters": parameters}})
    (folder / "parameters.yaml").write_text(text)


def _start(name: str, folder: Path, domain: int) -> subprocess.Popen:
    # setpriv has the kernel end the node if this process dies. By SIGKILL, because nobody would
    # be left to send one to a node that hangs on its way out.
    with (folder / f"{name}.log").open("w") as log:
        return subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *command(name, folder)],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={**os.environ, "ROS_DOMAIN_ID": str(domain)},
            start_new_session=True,
        )


def _await_ready(processes: dict[str, subprocess.Popen], folder: Path) -> None:
    waiting, deadline = set(processes), time.monotonic() + START_SECONDS
    while waiting:
        time.sleep(0.1)
        for name in sorted(waiting):
            ended, log = processes[name].poll() is not None, folder / f"{name}.log"
            lines = log.read_text().splitlines()
            if any(line.endswith("]: Ready.") for line in lines):
                waiting -= {name, GAZEBO} if name == BRIDGE else {name}
            elif ended or time.monotonic() > deadline:
                cause = "".join(lines[-1:]).rpartition("]: ")[2]
                raise InputError(f"The {name} node did not start: {cause} (see {log})")


def _end(processes: dict[str, subprocess.Popen]) -> None:
    for process in processes.values():
        process.terminate()
    deadline = time.monotonic() + END_SECONDS
    for process in processes.values():
        try:
            process.wait(max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
