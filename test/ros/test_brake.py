"""Which goals a halt cancels, over DDS."""

import time
from contextlib import ExitStack

import pytest
from nav2_msgs.action import Spin
from rclpy.action import CancelResponse
from rclpy.task import Future

from evolife_ros.action import Turn
from evolife_ros.brake import Brake
from evolife_ros.calls import ActionCall, wait_until
from standalone.domains import client, own_domain


@pytest.mark.parametrize("namespace", ["", "one"])
def test_a_halt_cancels_every_action_of_this_robot_and_no_other_robots(namespace):
    cancelled = set()

    def start(name, kind=Spin):
        def on_cancel(_):
            cancelled.add(name)
            return CancelResponse.REJECT

        async def for_ever(_):
            await Future()

        servers.action_server(kind, name, for_ever, cancel_callback=on_cancel)
        ActionCall(servers, name, kind).send(kind.Goal())

    def hold(pull, until):
        """As the guard does, on each beat."""
        node.peers.on_beat.append(pull)
        wait_until(lambda: until <= cancelled, "the cancels")
        time.sleep(0.6)  # for any that should not come
        node.peers.on_beat.remove(pull)

    with ExitStack() as stack:
        domain = stack.enter_context(own_domain())
        node, servers = (stack.enter_context(client(domain, namespace)) for _ in range(2))
        brake = Brake(node)
        for name in ("spin", "follow_object", "/two/spin", "/one_more/dock"):
            start(name)
        start("motion/turn", Turn)
        hold(brake.pull, {"spin"})
        assert cancelled == {"spin"}
        hold(brake.pull_all, {"follow_object"})
        start("undock")
        hold(brake.pull_all, {"undock"})
        assert cancelled == {"spin", "follow_object", "undock"}
