"""The embedded simulator as a node: it publishes what a real robot does, and takes cmd_vel."""

from pathlib import Path

from geometry_msgs.msg import Twist
from rclpy.clock import Clock, ClockType
from std_msgs.msg import String

from evolife.errors import InputError
from evolife.sim.driver import PERIOD
from evolife.sim.loading import load_world
from evolife.sim.person import SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife_ros import graph, interfaces
from evolife_ros.msg import Answer, Question
from evolife_ros.node import LATCHED, Node
from evolife_ros.sim_topics import SimTopics

COMMAND_TIMEOUT = 0.25  # as on a real base, the wheels stop when commands do


def build(node: Node) -> None:
    world = load_world(Path(node.setting("world", "", "A world file or a ProcTHOR house.")))
    speed = node.setting("speed", 1.0, "Simulated seconds a real second, if the computer keeps up.")
    if not isinstance(speed, int | float) or not speed > 0:
        raise InputError("Bad setting: speed must be a number above 0.")
    # The worker makes the simulator because an OpenGL context belongs to one thread.
    simulator = node.worker.submit(Simulator, world).result()
    person, topics = SimulatedPerson(simulator), SimTopics(node, simulator)
    answers = node.create_publisher(Answer, graph.ANSWER, 10)
    command, commanded_at = Twist(), 0.0

    def on_command(message: Twist) -> None:
        nonlocal command, commanded_at
        command, commanded_at = message, simulator.time

    def step() -> None:
        current = command if simulator.time - commanded_at < COMMAND_TIMEOUT else Twist()
        simulator.step(current.linear.x, current.angular.z, PERIOD)
        topics.publish()

    def answer(question: Question) -> None:
        if question.text:
            answers.publish(Answer(id=question.id, text=person.ask(question.text, 0.0) or ""))

    def silence(message: String) -> None:
        topics.silenced = message.data.split()

    node.create_subscription(String, "~/silence", silence, LATCHED)
    node.create_subscription(Twist, "cmd_vel", on_command, 1)
    node.create_subscription(Question, graph.QUESTION, lambda q: node.queue(answer, q), LATCHED)
    node.repeat(step, PERIOD / speed, Clock(clock_type=ClockType.STEADY_TIME))
    node.serve(simulator, interfaces.SIMULATOR)
    node.serve(person, interfaces.PERSON)
