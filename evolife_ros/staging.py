"""What a simulated world offers besides a robot: its doors, its person and the true track."""

from collections.abc import Callable
from pathlib import Path

from evolife.sim.loading import load_world
from evolife.sim.person import SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife.sim.world import World
from evolife_ros import graph, interfaces
from evolife_ros.msg import Answer, Question
from evolife_ros.node import LATCHED, Node


def world_of(node: Node) -> World:
    return load_world(Path(node.setting("world", "", "A world file or a ProcTHOR house.")))


def stage(node: Node, make: Callable[[], Simulator]) -> Simulator:
    # The worker makes the simulator because an OpenGL context belongs to one thread.
    simulator = node.worker.submit(make).result()
    person, answers = SimulatedPerson(simulator), node.create_publisher(Answer, graph.ANSWER, 10)

    answering = node.setting("person", True, "Whether the simulated person answers questions.")

    def answer(question: Question) -> None:
        if question.text and answering:
            answers.publish(Answer(id=question.id, text=person.ask(question.text, 0.0) or ""))

    node.create_subscription(Question, graph.QUESTION, lambda q: node.queue(answer, q), LATCHED)
    node.serve(simulator, interfaces.SIMULATOR)
    node.serve(person, interfaces.PERSON)
    return simulator
