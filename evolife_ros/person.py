"""The person port, on two topics."""

import threading
from itertools import count

from evolife_ros import graph
from evolife_ros.msg import Answer, Question
from evolife_ros.node import LATCHED, Node


class TopicPerson:
    """One question is open at a time: a new one ends the wait for the last."""

    def __init__(self, node: Node) -> None:
        self._log = node.get_logger()
        self._questions = node.create_publisher(Question, graph.QUESTION, LATCHED)
        node.create_subscription(Answer, graph.ANSWER, self._on_answer, 10)
        self._changed = threading.Condition()
        self._ids = count(1)
        self._open = 0
        self._answer: str | None = None

    def ask(self, question: str, timeout: float) -> str | None:
        with self._changed:
            self._open, self._answer = (mine := next(self._ids)), None
            self._changed.notify_all()
            self._questions.publish(Question(id=mine, text=question))
            self._log.info(f"Asking: {question!r}")
            self._changed.wait_for(lambda: self._open != mine or self._answer is not None, timeout)
            if self._open != mine:
                return None
            self._open = 0
            self._questions.publish(Question())  # tells every listener that none is open
            return self._answer

    def _on_answer(self, answer: Answer) -> None:
        with self._changed:
            if self._open and answer.id in (0, self._open) and self._answer is None:
                self._answer = answer.text
                self._changed.notify_all()
