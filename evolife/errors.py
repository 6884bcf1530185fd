"""The two ways in which things go wrong."""

from typing import Literal

Status = Literal[
    "ok",
    "blocked",
    "unreachable",
    "no_answer",
    "not_found",
    "invalid",
    "unavailable",
    "cancelled",
    "halted",
    "low_battery",
    "out_of_decisions",
    "out_of_distance",
    "out_of_time",
    "out_of_tokens",
    "out_of_money",
]


class InputError(Exception):
    """The user gave something that cannot work. The message names the cause."""


class Failure(Exception):
    """A service or a tool could not do what was asked. The message says what to try."""

    def __init__(self, status: Status, message: str) -> None:
        super().__init__(message)
        self.status = status
        self.message = message


def halted() -> Failure:
    return Failure(
        "halted", "The robot is halted. Release it in the console, or by the halt service."
    )
