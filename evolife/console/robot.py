"""What the console needs of a robot, on ROS or in this process."""

from collections.abc import Callable
from typing import Protocol

from evolife.agent.results import Outcome, Report
from evolife.agent.steering import Reply
from evolife.agent.tools.tool import Tool
from evolife.agent.workspace import Services
from evolife.cancel import Cancel
from evolife.config import Config
from evolife.help.desk import Question
from evolife.ports import Stagehand


class Robot(Protocol):
    """Any thread may use it. The properties never wait."""

    config: Config
    tools: dict[str, Tool]
    services: Services
    new_day: Callable[[], None] | None

    @property
    def stagehand(self) -> Stagehand | None: ...

    @property
    def busy(self) -> bool:
        """It runs a task, whoever gave it."""

    @property
    def halted(self) -> bool: ...

    @property
    def veiled(self) -> bool:
        """It takes no picture, since it cannot tell where its private zones are."""

    @property
    def trouble(self) -> str: ...

    @property
    def question(self) -> Question: ...

    def run(
        self, text: str, picture: bytes, driver: str, cancel: Cancel, report: Report
    ) -> Outcome: ...

    def call(self, driver: str, tool: str, arguments: str, timeout: float) -> Reply: ...

    def cancel(self) -> None:
        """Ends the task in progress, whoever gave it."""

    def set_halt(self, on: bool) -> None: ...

    def answer(self, question_id: int, text: str) -> None: ...
