"""Things that go wrong on a running graph. Each lasts for as long as its `with` block."""

import math
import random
import resource
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from geometry_msgs.msg import Pose as PoseMessage
from std_msgs.msg import Float64, String

from evolife.geometry import Pose
from evolife_ros import graph
from evolife_ros.calls import wait_until
from evolife_ros.convert import pose_message
from evolife_ros.node import LATCHED
from standalone.launcher import Graph
from standalone.programs import NAV2
from standalone.scripted_model import ScriptedPlanner

SENSORS = ("color", "depth", "scan", "tf", "map")
ENDPOINT = "drop the endpoint"
KINDS = (
    *(f"kill {name}" for name in graph.NODES),
    *(f"stall {name}" for name in SENSORS),
    *("set the clock back", "shift the map", "kill Nav2", "fill the disk", ENDPOINT),
)
Fault = AbstractContextManager[None]


class Faults:
    def __init__(self, running: Graph, model: ScriptedPlanner, rng: random.Random) -> None:
        self._running, self._rng = running, rng
        self._silence = self._publisher(String, "silence", LATCHED)
        self._set_back = self._publisher(Float64, "set_back", 1)
        self._shift_map = self._publisher(PoseMessage, "shift_map", 1)
        makers = [
            *(partial(self._killed, name) for name in graph.NODES),
            *(partial(self._stalled, name) for name in SENSORS),
            *(self._clock_set_back, self._map_shifted, partial(self._killed, NAV2)),
            *(self._disk_full, model.dropped),
        ]
        self.of_kind: dict[str, Callable[[], Fault]] = dict(zip(KINDS, makers, strict=True))  # type: ignore[arg-type]

    @contextmanager
    def _killed(self, name: str) -> Iterator[None]:
        """It is started again as the launch files do it, whether or not the task has ended."""
        self._running.processes[name].kill()
        self._running.respawn(name)
        yield

    @contextmanager
    def _stalled(self, source: str) -> Iterator[None]:
        self._silence(String(data=source))
        yield
        self._silence(String())

    @contextmanager
    def _clock_set_back(self) -> Iterator[None]:
        self._set_back(Float64(data=10 ** self._rng.uniform(-0.3, 2)))
        yield

    @contextmanager
    def _map_shifted(self) -> Iterator[None]:
        metres, way = self._rng.uniform(0.2, 2), self._rng.uniform(0, math.tau)
        jump = Pose(metres * math.cos(way), metres * math.sin(way), self._rng.uniform(-0.2, 0.2))
        self._shift_map(pose_message(jump))
        yield

    @contextmanager
    def _disk_full(self) -> Iterator[None]:
        """The kernel refuses the nodes every write to a file. Unlike a mount, it needs no root."""
        pids = [self._running.processes[name].pid for name in graph.NODES]
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        for pid in pids:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        yield
        for pid in pids:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, usual)

    def _publisher(self, kind: Any, topic: str, qos: Any) -> Callable[[Any], None]:
        publisher = self._running.node.create_publisher(kind, f"{graph.SIMULATOR}/{topic}", qos)
        wait_until(publisher.get_subscription_count, f"the simulator to listen on {topic}")
        return publisher.publish
