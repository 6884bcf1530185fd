"""The embedded simulator as a node: it publishes what a real robot does, and takes cmd_vel."""

from functools import partial

from geometry_msgs.msg import Pose, Twist
from std_msgs.msg import Float64, String

from evolife.errors import InputError
from evolife.sim.conditions import load_conditions
from evolife.sim.driver import PERIOD
from evolife.sim.simulator import Simulator
from evolife_ros.convert import pose_of
from evolife_ros.node import LATCHED, Node
from evolife_ros.peers import STEADY
from evolife_ros.sim_topics import SimTopics
from evolife_ros.staging import stage, world_of

COMMAND_TIMEOUT = 0.25  # as on a real base, the wheels stop when commands do


def build(node: Node) -> None:
    speed = node.setting("speed", 1.0, "Simulated seconds a real second, if the computer keeps up.")
    if not isinstance(speed, int | float) or not speed > 0:
        raise InputError("Bad setting: speed must be a number above 0.")
    conditions = load_conditions(node.setting("conditions", "clean", "clean, field or a file."))
    make = partial(Simulator.for_run, world_of(node), node.config, conditions=conditions)
    simulator = stage(node, make)
    topics = SimTopics(node, simulator)
    command, commanded_at = Twist(), 0.0

    def on_command(message: Twist) -> None:
        nonlocal command, commanded_at
        command, commanded_at = message, simulator.time

    def step() -> None:
        current = command if simulator.time - commanded_at < COMMAND_TIMEOUT else Twist()
        simulator.step(current.linear.x, current.angular.z, PERIOD)
        topics.publish()

    def silence(message: String) -> None:
        topics.silenced = message.data.split()

    def set_clock_back(seconds: float) -> None:
        nonlocal commanded_at
        seconds = min(seconds, simulator.time - 1)
        simulator.time, commanded_at = simulator.time - seconds, commanded_at - seconds

    def shift_map(message: Pose) -> None:
        node.queue(simulator.correct_slam, pose_of(message))

    node.create_subscription(String, "~/silence", silence, LATCHED)
    node.create_subscription(Float64, "~/set_back", lambda m: node.queue(set_clock_back, m.data), 1)
    node.create_subscription(Pose, "~/shift_map", shift_map, 1)
    node.create_subscription(Twist, "cmd_vel", on_command, 1)
    node.repeat(step, PERIOD / speed, STEADY)
