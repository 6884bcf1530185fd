"""Cancelling the goals that move the robot, whoever sent them."""

from collections.abc import Iterable
from typing import Any

from action_msgs.srv import CancelGoal

from evolife_ros.graph import NODES
from evolife_ros.inbox import NeverRun
from evolife_ros.nav2 import actions
from evolife_ros.node import Node
from evolife_ros.scope import is_ours

CANCEL, SEND = "/_action/cancel_goal", "/_action/send_goal"
CONTROLLER = "follow_path"  # it drives on when the navigator that called it has died
STANDS_STILL = ("nav2_msgs/action/Compute", "nav2_msgs/action/SmoothPath")  # any other type may not


class Brake:
    """Cancels all goals of the actions that our moves run on. Use it from the spinning thread."""

    def __init__(self, node: Node) -> None:
        self._node, self._unheard = node, NeverRun()  # so that idle clients cost the node nothing
        self._clients: dict[str, Any] = {}
        self._used = [*actions(node), node.resolve_service_name(CONTROLLER)]
        self._add(self._used)
        # Our own nodes' goals end by themselves, and give the cause.
        self._own = tuple(f"{node.resolve_service_name(name)}/" for name in NODES)

    def pull(self) -> None:
        self._cancel(self._used)

    def pull_all(self) -> None:
        """Cancels those of every action of this robot's that may move it, too."""
        self._cancel(self._clients)
        self._cancel(self.discover())

    def discover(self) -> list[str]:
        """The actions that are new. Call it now and then, so that a halt finds them connected."""
        kinds = dict(self._node.get_service_names_and_types())
        folders = {name.rpartition("/")[0] for name in self._used}  # Nav2 may be remapped
        names = (service.removesuffix(CANCEL) for service in kinds if service.endswith(CANCEL))
        new = [
            name
            for name in names
            if name not in self._clients
            and (is_ours(self._node, name) or name.rpartition("/")[0] in folders)
            and not name.startswith(self._own)
            and not any(kind.startswith(STANDS_STILL) for kind in kinds.get(name + SEND, []))
        ]
        self._add(new)
        return new

    def _add(self, names: Iterable[str]) -> None:
        for name in names:
            self._clients[name] = self._node.create_client(
                CancelGoal, name + CANCEL, callback_group=self._unheard
            )

    def _cancel(self, names: Iterable[str]) -> None:
        """The answers are never read: the brake is pulled again for as long as it is needed."""
        for client in (self._clients[name] for name in names):
            client.remove_pending_request(client.call_async(CancelGoal.Request()))
