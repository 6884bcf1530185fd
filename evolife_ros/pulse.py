"""Telling the other nodes, and /diagnostics, how this one is."""

from itertools import count
from uuid import uuid4

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus

from evolife_ros import graph
from evolife_ros.convert import stamp_at
from evolife_ros.hearing import Hearing
from evolife_ros.msg import Pulse
from evolife_ros.node import Node
from evolife_ros.peers import BEAT, PULSE_QOS


def keep_pulse(node: Node) -> None:
    pulses = node.create_publisher(Pulse, graph.PULSE, PULSE_QOS)
    diagnostics = node.create_publisher(DiagnosticArray, "/diagnostics", 1)
    hearing = Hearing(node)
    beats, instance, last = count(), uuid4().hex, Pulse()
    repeat_until = 0.0  # any one pulse may be lost

    def send(due: bool = False) -> None:
        nonlocal last, repeat_until
        busy, trouble = node.goal is not None, hearing.trouble() or node.trouble()
        pulse = Pulse(node=node.get_name(), instance=instance, busy=busy, trouble=trouble)
        if pulse != last:
            repeat_until = node.peers.uptime + 1.0
        if due or busy or node.peers.uptime < repeat_until:
            pulses.publish(last := pulse)

    def beat() -> None:
        send(due := next(beats) % round(1 / BEAT) == 0)
        if due:
            report = DiagnosticArray(status=[_status(node, last)])
            report.header.stamp = stamp_at(node.now())
            diagnostics.publish(report)

    node.on_goal = send
    node.peers.on_beat.append(beat)


def _status(node: Node, pulse: Pulse) -> DiagnosticStatus:
    return DiagnosticStatus(
        level=DiagnosticStatus.ERROR if pulse.trouble else DiagnosticStatus.OK,
        name=f"evolife: {node.get_fully_qualified_name()}",
        message=pulse.trouble or ("Busy" if pulse.busy else "Ready"),
        hardware_id=node.get_namespace(),
    )
