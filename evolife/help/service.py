"""The help service."""

from typing import Protocol

from evolife.errors import Failure
from evolife.help.desk import Desk
from evolife.ports import Person

LONGEST_ANSWER = 1000
LONGEST_WAIT = 3600.0


class Help(Protocol):
    def ask(self, question: str, timeout: float) -> str:
        """A person's answer. Raises Failure("no_answer") after `timeout` seconds without one."""

    def withdraw(self) -> None:
        """The open question needs no answer any more."""


class HelpService:
    def __init__(self, person: Person) -> None:
        self._person = person

    def ask(self, question: str, timeout: float) -> str:
        if not question.strip():
            raise Failure("invalid", "The question is empty.")
        if not 0 < timeout <= LONGEST_WAIT:
            raise Failure(
                "invalid", f"The time limit must be over 0 and at most {LONGEST_WAIT:g} s."
            )
        answer = " ".join((self._person.ask(question, timeout) or "").split())
        if not answer:
            raise Failure("no_answer", "Nobody answered. Carry on alone, or ask somewhere else.")
        return answer[:LONGEST_ANSWER]

    def withdraw(self) -> None:
        if isinstance(self._person, Desk):
            self._person.withdraw()
