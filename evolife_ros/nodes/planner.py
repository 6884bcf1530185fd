"""The planner node."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState, Image
from std_msgs.msg import Bool
from visualization_msgs.msg import MarkerArray

from evolife.agent.battery import Battery, DockPlanner
from evolife.agent.loop import Agent
from evolife.agent.results import Outcome, Result
from evolife.agent.steering import Dispatcher
from evolife.cancel import Cancel
from evolife.errors import Failure
from evolife_ros import graph, interfaces, markers
from evolife_ros.action import Task
from evolife_ros.clients import remote_services
from evolife_ros.convert import image_message
from evolife_ros.halt import HALTED
from evolife_ros.node import LATCHED, Node

LOW_BATTERY = "The battery is low, so the robot takes no task until it has been charged."
ON_CHARGER = (BatteryState.POWER_SUPPLY_STATUS_CHARGING, BatteryState.POWER_SUPPLY_STATUS_FULL)


def build(node: Node) -> None:
    config, services = node.config, remote_services(node)
    agent, docker = Agent(services, config), Agent(services, config, DockPlanner)
    battery, dispatcher = Battery(config.battery), Dispatcher(agent)
    halted = began_halted = False
    views = node.create_publisher(Image, "~/view", LATCHED)
    candidates = node.create_publisher(MarkerArray, "~/candidates", LATCHED)

    def run(**task: Any) -> Outcome:
        if battery.low:
            raise Failure("low_battery", LOW_BATTERY)
        nonlocal began_halted
        began_halted = halted
        outcome = dispatcher.run(**task)
        if outcome.status in ("cancelled", "halted"):  # someone wants it to stand still
            battery.needs_dock = False
        return outcome

    def dock(cancel: Cancel) -> None:
        outcome = docker.run(config.battery.dock, cancel=cancel)
        node.get_logger().warning(f"The battery is low. {outcome.summary}")

    def on_battery(state: BatteryState) -> None:
        battery.read(state.percentage, state.power_supply_status in ON_CHARGER, node.peers.uptime)
        if battery.needs_dock and (halted or not config.battery.dock.strip() or node.begin(dock)):
            battery.needs_dock = False

    def on_halted(message: Bool) -> None:
        """The task ends, so that releasing the halt moves nothing."""
        nonlocal halted
        was_halted, halted = halted, message.data
        if node.goal and (halted or (was_halted and began_halted)):
            node.goal.request(HALTED)

    def show(result: Result) -> None:
        if result.pictures:
            views.publish(node.in_map(image_message(result.pictures[0].image)))
        if result.candidates is not None:
            candidates.publish(markers.of_candidates(result.candidates, config.robot.map_frame))

    agent.on_result = docker.on_result = show
    node.peers.listen()
    node.trouble = lambda: LOW_BATTERY * battery.low
    node.create_subscription(Bool, graph.HALTED, on_halted, LATCHED)
    if topic := config.topics.battery:
        node.create_subscription(BatteryState, topic, on_battery, qos_profile_sensor_data)
    node.serve_action("task", Task, run)
    node.serve(dispatcher, interfaces.PLANNER, ThreadPoolExecutor(4))
    if config.planner.name == "llm":
        threading.Thread(target=_probe, args=[node], daemon=True).start()


def _probe(node: Node) -> None:
    """A server that is not up yet is probed again by the first task."""
    from evolife.agent.llm.probing import abilities_of

    try:
        found = abilities_of(node.config.planner, Cancel())
        node.get_logger().info(f"{node.config.planner.model} gets {found}.")
    except Failure as failure:
        node.get_logger().warning(failure.message)
