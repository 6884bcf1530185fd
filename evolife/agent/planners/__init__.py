"""What chooses the next tool call."""

from collections.abc import Callable
from typing import Protocol

from evolife.agent.planners.builtin import BuiltinPlanner
from evolife.agent.results import Brief, Call, Result
from evolife.cancel import Cancel
from evolife.config import PlannerConfig


class Planner(Protocol):
    def decide(self, result: Result, cancel: Cancel) -> Call:
        """The next call, given the result of the last, or at first of a look ahead."""


def planner_for(config: PlannerConfig) -> Callable[[Brief], Planner]:
    """What makes a planner for each task."""
    if config.name == "builtin":
        return BuiltinPlanner
    from evolife.agent.planners.llm import LlmPlanner  # openai is slow to import
    from evolife.endpoint import Endpoint

    endpoint = Endpoint(config.model, config.base_url, config.timeout)
    return lambda brief: LlmPlanner(endpoint, brief)
