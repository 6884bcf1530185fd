"""The console's view of a robot, over ROS."""

from collections.abc import Callable
from typing import Any

from action_msgs.srv import CancelGoal
from std_msgs.msg import Bool
from std_srvs.srv import SetBool

from evolife.agent.results import Outcome, Report
from evolife.agent.tools.loading import toolbox
from evolife.cancel import Cancel
from evolife.errors import Failure
from evolife.help.desk import Question
from evolife.ports import Stagehand
from evolife_ros import action, graph, interfaces, msg
from evolife_ros.calls import ActionCall, event_of, wait_until
from evolife_ros.clients import remote, remote_services
from evolife_ros.node import LATCHED, Node
from evolife_ros.peers import died

SILENCE = 3.0  # seconds


class RosRobot:
    def __init__(self, node: Node) -> None:
        self.config, self.tools = node.config, toolbox(node.config.tools)
        self.services = remote_services(node)
        self.new_day: Callable[[], None] | None = None
        self.halted = self.veiled = False
        self.call = remote(node, "planner", interfaces.PLANNER).call
        self._node, self._peers, self._question = node, node.peers, Question()
        self._simulator = remote(node, graph.SIMULATOR, interfaces.SIMULATOR)
        self._tasks = ActionCall(node, graph.TASK, action.Task)
        self._cancels = node.create_client(CancelGoal, graph.CANCEL_TASK)
        self._latch = node.create_client(SetBool, graph.HALT)
        self._button = node.create_publisher(Bool, graph.HALT, 10)
        self._answers = node.create_publisher(msg.Answer, graph.ANSWER, 10)
        self._keep(Bool, graph.HALTED, "halted", lambda state: state.data)
        self._keep(msg.Veil, graph.VEIL, "veiled", lambda veil: veil.everything)
        self._keep(msg.Question, graph.QUESTION, "_question", lambda q: Question(q.id, q.text))
        node.peers.listen()

    @property
    def stagehand(self) -> Stagehand | None:
        return self._simulator if self._simulator.props.ready() else None

    @property
    def busy(self) -> bool:
        return self._peers.latest("planner").busy and self._peers.silence("planner") < SILENCE

    @property
    def question(self) -> Question:
        return self._question if self._peers.silence("help") < SILENCE else Question()

    @property
    def trouble(self) -> str:
        for name in graph.NODES:
            if self._peers.silence(name) > SILENCE:
                return died(name).message
        troubles = (self._peers.latest(name).trouble for name in graph.NODES)
        return next((one for one in troubles if one and "halted" not in one), "")

    def run(
        self, text: str, picture: bytes, driver: str, cancel: Cancel, report: Report
    ) -> Outcome:
        return self._tasks.run(text, picture, driver, cancel=cancel, report=report)

    def cancel(self) -> None:
        self._cancels.call_async(CancelGoal.Request())

    def set_halt(self, on: bool) -> None:
        if on:  # by every way there is, since any one message may be lost
            self._button.publish(Bool(data=True))
        try:
            wait_until(self._latch.service_is_ready, "the motion node", SILENCE)
            if not event_of(self._latch.call_async(SetBool.Request(data=on))).wait(SILENCE):
                raise died("motion")
        except Failure:
            if on:
                self.cancel()
            raise
        self.halted = on

    def answer(self, question_id: int, text: str) -> None:
        said = text.encode(errors="replace").decode().replace("\0", "")
        self._answers.publish(msg.Answer(id=question_id, text=said))

    def _keep(self, kind: Any, topic: str, name: str, read: Callable[[Any], object]) -> None:
        self._node.create_subscription(kind, topic, lambda m: setattr(self, name, read(m)), LATCHED)
