"""A stand-in for `ros2 launch`: starts the simulated robot's nodes, and always ends them."""

import os
import random
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import rclpy
import yaml
from ament_index_python import get_package_prefix
from rclpy.context import Context

from evolife.config import Config, settings
from evolife.errors import InputError
from evolife.sim.world import World
from evolife_ros.graph import EXECUTABLE, NODES, PACKAGE, SIMULATOR
from evolife_ros.node import Node

NAV2 = "nav2"
EVERYTHING = (SIMULATOR, NAV2, *NODES)
DOMAINS = range(50, 101)
START_SECONDS = 120.0
END_SECONDS = 6.0


@dataclass(frozen=True)
class Graph:
    node: Node  # a client in the same domain, already spinning
    processes: dict[str, subprocess.Popen]
    folder: Path
    domain: int

    def respawn(self, name: str) -> None:
        """Starts a node that has ended again, as the launch files do."""
        self.processes[name].wait(END_SECONDS)
        self.processes[name] = _start(name, self.folder, self.domain)
        _await_ready({name: self.processes[name]}, self.folder)


@contextmanager
def launch(
    world: World, config: Config, folder: Path, speed: float, names: Sequence[str] = EVERYTHING
) -> Iterator[Graph]:
    """The nodes' parameters and logs go in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "world.json").write_text(world.model_dump_json())
    parameters = {name: value for name, value, _ in settings(config)}
    parameters |= {"use_sim_time": True, "world": str(folder / "world.json"), "speed": speed}
    (folder / "parameters.yaml").write_text(
        yaml.safe_dump({"/**": {"ros__parameters": parameters}})
    )

    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_LOG_DIR=str(folder / "ros"))
    with ExitStack() as stack:
        domain = stack.enter_context(_own_domain())
        node = stack.enter_context(_client(domain))
        processes: dict[str, subprocess.Popen] = {}
        stack.callback(_end, processes)
        for name in names:
            processes[name] = _start(name, folder, domain)
        _await_ready(processes, folder)
        yield Graph(node, processes, folder, domain)


@contextmanager
def _own_domain() -> Iterator[int]:
    """A DDS domain that nothing on this machine uses, so that no real robot can be in it."""
    for domain in random.sample(DOMAINS, len(DOMAINS)):
        with socket.socket(socket.AF_UNIX) as claim:
            try:
                claim.bind(f"\0evolife-domain-{domain}")
                for port in (7400 + 250 * domain, 7410 + 250 * domain):  # where DDS discovers
                    with socket.socket(type=socket.SOCK_DGRAM) as probe:
                        probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            yield domain
            return
    raise InputError(f"Every ROS domain from {DOMAINS[0]} to {DOMAINS[-1]} is in use.")


@contextmanager
def _client(domain: int) -> Iterator[Node]:
    context = Context()
    rclpy.init(args=[], context=context, domain_id=domain)
    node, done = Node("operator", context), threading.Event()
    node.peers.listen()

    def spin() -> None:
        while not done.is_set():
            node.spinner.spin_once(0.1)

    spinning = threading.Thread(target=spin, daemon=True)
    spinning.start()
    try:
        yield node
    finally:
        done.set()
        spinning.join()
        node.destroy_node()
        context.shutdown()


def _start(name: str, folder: Path, domain: int) -> subprocess.Popen:
    executable = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, EXECUTABLE)
    program = ["-m", "standalone.nav2_server"] if name == NAV2 else [str(executable), name]
    # setpriv has the kernel end the node if this process dies, even by SIGKILL.
    command = ["setpriv", "--pdeathsig", "TERM", sys.executable, *program]
    with (folder / f"{name}.log").open("w") as log:
        return subprocess.Popen(
            [*command, "--ros-args", "--params-file", folder / "parameters.yaml"],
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
                waiting.remove(name)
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
