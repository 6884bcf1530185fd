"""The five services as other nodes see them: the same Protocols, over DDS."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from evolife.agent.workspace import Services
from evolife.cancel import Cancel
from evolife.motion.service import Move
from evolife.waypoints.goals import Goal
from evolife_ros import interfaces
from evolife_ros.calls import ActionCall, ServiceCall
from evolife_ros.node import Node


def remote(node: Node, server: str, services: Mapping[str, Any]) -> Any:
    """An object with one method for each of a node's services."""
    calls = {name: ServiceCall(node, f"{server}/{name}", kind) for name, kind in services.items()}
    return SimpleNamespace(**calls)


class RemoteMotion:
    def __init__(self, node: Node) -> None:
        actions = interfaces.MOTION.items()
        self._calls = {name: ActionCall(node, f"motion/{name}", kind) for name, kind in actions}

    def go_to(self, goal: Goal, limit: float, cancel: Cancel) -> Move:
        return self._calls["go_to"].run(goal, limit, cancel=cancel)

    def turn(self, angle: float, cancel: Cancel) -> Move:
        return self._calls["turn"].run(angle, cancel=cancel)

    def advance(self, distance: float, cancel: Cancel) -> Move:
        return self._calls["advance"].run(distance, cancel=cancel)


def remote_services(node: Node) -> Services:
    return Services(
        remote(node, "perception", interfaces.PERCEPTION),
        remote(node, "waypoints", interfaces.WAYPOINTS),
        RemoteMotion(node),
        remote(node, "help", interfaces.HELP),
        remote(node, "memory", interfaces.MEMORY),
    )
