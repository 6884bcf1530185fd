"""`make idle`: what the six nodes take of a computer while the robot stands and waits."""

import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import psutil
import typer
from rich.console import Console
from rich.table import Table
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from evolife.bench.story import shipped
from evolife.cli.exits import clear_errors
from evolife.config import TopicsConfig, configure
from evolife.errors import Failure
from evolife.sim.camera import MAST
from evolife.sim.loading import load_world
from evolife.sim.simulator import Simulator
from evolife_ros import graph, interfaces, sim_topics
from evolife_ros.clients import remote
from evolife_ros.convert import grid_message, stamp_at, stamped
from evolife_ros.node import LATCHED, Node
from standalone.launcher import launch

CAMERA_HZ, LIDAR_HZ, ODOMETRY_HZ, SLAM_HZ, MAP_HZ = 30, 10, 30, 10, 0.2
SETTLING = 5.0


def main(seconds: Annotated[float, typer.Option(min=1, help="How long to measure.")] = 30) -> None:
    world = load_world(shipped("office.yaml"))
    with clear_errors(), tempfile.TemporaryDirectory(prefix="evolife-") as folder:
        config = configure({"memory": f"{folder}/memory.db", "traces": folder})
        with (
            closing(Simulator(world, replace(MAST, columns=640))) as simulator,
            launch(world, config, Path(folder), 0, graph.NODES) as running,
        ):
            _publish_standing_still(running.node, simulator)
            remote(running.node, "perception", interfaces.PERCEPTION).look()
            time.sleep(SETTLING)
            nodes = {name: psutil.Process(one.pid) for name, one in running.processes.items()}
            for process in nodes.values():
                process.cpu_percent()
            time.sleep(seconds)
            usage = {name: _usage(process) for name, process in nodes.items()}
            for name in nodes:
                if trouble := running.node.peers.latest(name).trouble:
                    raise Failure("unavailable", f"The {name} node is not well: {trouble}")
    table = Table("Node", "Share of a core, %", "Memory (PSS), MB", "Resident (RSS), MB")
    for name, (core, *megabytes) in (usage | {"all": np.sum([*usage.values()], axis=0)}).items():
        table.add_row(name, f"{core:.1f}", *(f"{size:.0f}" for size in megabytes))
    Console().print(table)


def _usage(process: psutil.Process) -> np.ndarray:
    """PSS divides a page that several processes share among them. RSS counts it for each."""
    core, memory = process.cpu_percent(), process.memory_full_info()
    return np.array([core, memory.pss / 1e6, memory.rss / 1e6])


def _publish_standing_still(node: Node, simulator: Simulator) -> None:
    topics, tf = TopicsConfig().model_dump(), TransformBroadcaster(node)
    StaticTransformBroadcaster(node).sendTransform(sim_topics.mounts(simulator))

    def every(hertz: float, frame: str, messages: dict[str, Any], qos: Any = 5) -> None:
        publishers = {
            s: node.create_publisher(type(m), topics[s], qos) for s, m in messages.items()
        }

        def publish() -> None:
            stamp = stamp_at(node.now())
            for source, message in messages.items():
                message.header.frame_id, message.header.stamp = frame, stamp
                publishers[source].publish(message)

        publish()
        node.create_timer(1 / hertz, publish)

    def link(parent: str, child: str) -> Callable[[], None]:
        return lambda: tf.sendTransform(stamped(parent, child, np.eye(4), stamp_at(node.now())))

    every(CAMERA_HZ, sim_topics.CAMERA_FRAME, sim_topics.camera_messages(simulator))
    every(LIDAR_HZ, sim_topics.LIDAR_FRAME, {"scan": sim_topics.scan_message(simulator)})
    every(MAP_HZ, "map", {"map": grid_message(simulator.map())}, LATCHED)
    node.create_timer(1 / ODOMETRY_HZ, link("odom", "base_link"))
    node.create_timer(1 / SLAM_HZ, link("map", "odom"))


if __name__ == "__main__":
    typer.run(main)
