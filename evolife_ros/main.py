"""Runs one node until it is interrupted, and lets it stop the robot before it exits."""

import importlib
import os
import signal
import sys
import time
import traceback
from concurrent.futures import wait
from typing import TYPE_CHECKING

import rclpy
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args

from evolife.errors import InputError
from evolife_ros.graph import CONSOLE, NODES, SIMULATOR, TWIN

if TYPE_CHECKING:
    from evolife_ros.node import Node

WIND_DOWN_SECONDS = 3.0


def main() -> None:
    names = (*NODES, CONSOLE, SIMULATOR, TWIN)
    name = "".join(remove_ros_args()[1:2])
    if name not in names:
        sys.exit(f"Name a node to run: {', '.join(names)}.")
    run(SIMULATOR if name == TWIN else name, f"evolife_ros.nodes.{name}")


def run(name: str, module: str) -> None:
    """Runs the node that `module.build` sets up."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    # Thread pools in seven processes would only fight over the robot's few cores.
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")
    from evolife_ros.node import Node
    from evolife_ros.pulse import keep_pulse

    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = Node(name)
        importlib.import_module(module).build(node)
    except InputError as error:
        get_logger(name).fatal(str(error))
        sys.exit(2)
    if name in NODES:
        keep_pulse(node)
    node.get_logger().info("Ready.")
    # Python's own exit would wait for the workers, which may be waiting for a person or a model.
    try:
        while not signals:
            node.spinner.spin_once()  # the beat ends every wait
        _wind_down(node)
    except Exception:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def _wind_down(node: "Node") -> None:
    deadline = time.monotonic() + WIND_DOWN_SECONDS
    while not node.wind_down() and time.monotonic() < deadline:
        node.spinner.spin_once(0.05)
    wait([node.worker.submit(node.at_exit.close)], WIND_DOWN_SECONDS / 2)
    node.destroy_node()
    rclpy.shutdown()
