"""The planner node."""

import threading
from concurrent.futures import ThreadPoolExecutor

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import BatteryState, Image
from std_msgs.msg import Bool
from visualization_msgs.msg import MarkerArray

from evolife.agent.duty import Duty
from evolife.agent.results import Result
from evolife.cancel import Cancel
from evolife.errors import Failure
from evolife_ros import graph, interfaces, markers
from evolife_ros.action import Task
from evolife_ros.clients import remote_services
from evolife_ros.convert import image_message
from evolife_ros.halt import HALTED
from evolife_ros.node import LATCHED, Node

ON_CHARGER = (BatteryState.POWER_SUPPLY_STATUS_CHARGING, BatteryState.POWER_SUPPLY_STATUS_FULL)


def build(node: Node) -> None:
    config, duty = node.config, Duty(remote_services(node), node.config)
    views = node.create_publisher(Image, "~/view", LATCHED)
    candidates = node.create_publisher(MarkerArray, "~/candidates", LATCHED)

    def dock(cancel: Cancel) -> None:
        node.get_logger().warning(f"The battery is low. {duty.go_to_dock(cancel).summary}")

    def on_battery(state: BatteryState) -> None:
        charging = state.power_supply_status in ON_CHARGER
        if duty.dock_is_due(state.percentage, charging, node.peers.uptime) and node.begin(dock):
            duty.battery.needs_dock = False

    def on_halted(message: Bool) -> None:
        if duty.halt_ends_task(message.data) and node.goal:
            node.goal.request(HALTED)

    def show(result: Result) -> None:
        if result.pictures:
            views.publish(node.in_map(image_message(result.pictures[0].image)))
        if result.candidates is not None:
            candidates.publish(markers.of_candidates(result.candidates, config.robot.map_frame))

    duty.agent.on_result = duty.docker.on_result = show
    node.peers.listen()
    node.trouble = duty.trouble
    node.create_subscription(Bool, graph.HALTED, on_halted, LATCHED)
    if topic := config.topics.battery:
        node.create_subscription(BatteryState, topic, on_battery, qos_profile_sensor_data)
    node.serve_action("task", Task, duty.run)
    node.serve(duty.dispatcher, interfaces.PLANNER, ThreadPoolExecutor(4))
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
