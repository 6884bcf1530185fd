"""The help node. Having the least to do, it also brakes for a motion node that has died."""

from concurrent.futures import ThreadPoolExecutor

from action_msgs.srv import CancelGoal

from evolife.cancel import Cancel
from evolife.help.desk import Desk, Question
from evolife.help.service import HelpService
from evolife_ros import action, graph, interfaces, msg
from evolife_ros.calls import ActionCall
from evolife_ros.guard import brake_if_motion_dies
from evolife_ros.node import LATCHED, Node


def build(node: Node) -> None:
    desk, questions = Desk(), node.create_publisher(msg.Question, graph.QUESTION, LATCHED)

    def publish(question: Question) -> None:
        questions.publish(msg.Question(id=question.id, text=question.text))
        if question.text:
            node.get_logger().info(f"Asking: {question.text!r}")

    desk.listeners.append(publish)
    node.create_subscription(msg.Answer, graph.ANSWER, lambda a: desk.answer(a.id, a.text), 10)
    # Two threads, so that a question can be withdrawn or replaced while it waits.
    node.serve(HelpService(desk), interfaces.HELP, ThreadPoolExecutor(2))
    if node.config.speech.enabled:
        _give_voice(node, desk)
    brake_if_motion_dies(node)


def _give_voice(node: Node, desk: Desk) -> None:
    from evolife.help.voice import Voice

    tasks = ActionCall(node, graph.TASK, action.Task)
    cancels = node.create_client(CancelGoal, graph.CANCEL_TASK)

    def run(text: str) -> str:
        node.get_logger().info(f"Heard the task: {text!r}")
        return tasks.run(text, cancel=Cancel()).summary

    def cancel() -> None:
        cancels.call_async(CancelGoal.Request())

    node.trouble = Voice(node.config, desk, run, cancel).trouble
