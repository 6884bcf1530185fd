"""The operator's latch. It is kept in a file, so that a restart does not release it."""

from collections.abc import Callable
from pathlib import Path

from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from evolife.config import Config
from evolife.errors import halted
from evolife_ros import graph
from evolife_ros.node import LATCHED, Node

HALTED = halted()


def latch_file(config: Config) -> Path:
    return Path(f"{config.memory}-halted").expanduser()


class Halt:
    def __init__(self, node: Node, on_halt: Callable[[], None]) -> None:
        self._log, self._on_halt = node.get_logger(), on_halt
        self._file = latch_file(node.config)
        self.on = self._file.exists()
        self._state = node.create_publisher(Bool, graph.HALTED, LATCHED)
        self._state.publish(Bool(data=self.on))
        node.create_service(SetBool, graph.HALT, self._serve)
        for qos in (10, qos_profile_sensor_data):  # a button may be reliable or best effort
            node.create_subscription(Bool, graph.HALT, self._hear, qos)

    def _serve(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._set(request.data)
        response.success, response.message = True, "Halted." if self.on else "Released."
        return response

    def _hear(self, message: Bool) -> None:
        """Only the service releases, or a button's steady false would undo another's halt."""
        if message.data and not self.on:
            self._set(True)

    def _set(self, on: bool) -> None:
        self.on = on
        if on:
            self._on_halt()
        self._state.publish(Bool(data=on))
        self._log.warning("Halted." if on else "Released.")
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._file.touch() if on else self._file.unlink(missing_ok=True)
        except OSError as error:
            self._log.error(f"This will not outlast a restart: {error}")
