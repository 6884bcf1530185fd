"""The open question, which anyone may answer by any means. The first answer wins."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

from evolife.errors import Failure


@dataclass(frozen=True)
class Question:
    id: int = 0  # 0 when none is open
    text: str = ""


class Desk:
    """A `Person`. One question is open at a time: a new one ends the wait for the last."""

    def __init__(self) -> None:
        self.listeners: list[Callable[[Question], None]] = []  # they must not block
        self.question = Question()
        self.trouble: Callable[[], str] = lambda: ""  # why an answer may not have been heard
        self._changed = threading.Condition()
        self._ids = count(1)
        self._answers: dict[int, str] = {}

    def ask(self, question: str, timeout: float) -> str | None:
        with self._changed:
            self._open(mine := Question(next(self._ids), question))
            self._changed.wait_for(lambda: self.question != mine, timeout)
            if self.question == mine:
                self._open(Question())
            answer = self._answers.pop(mine.id, None)
        if answer is None and (trouble := self.trouble()):
            raise Failure("no_answer", f"Nobody answered in text. {trouble} Carry on alone.")
        return answer

    def answer(self, question_id: int, text: str) -> bool:
        """An id of 0 means whichever is open. False if it came too late."""
        with self._changed:
            if taken := bool(self.question.id) and question_id in (0, self.question.id):
                self._answers[self.question.id] = text
                self._open(Question())
        return taken

    def withdraw(self) -> None:
        with self._changed:
            self._open(Question())

    def _open(self, question: Question) -> None:
        self.question = question
        self._changed.notify_all()
        for listener in self.listeners:
            listener(question)
