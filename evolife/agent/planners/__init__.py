"""What chooses the next tool call."""

from collections.abc import Callable, Mapping
from typing import Protocol

from evolife.agent.planners.builtin import BuiltinPlanner
from evolife.agent.results import Brief, Call, Result
from evolife.agent.tools.tool import Tool
from evolife.cancel import Cancel
from evolife.config import PlannerConfig


class Planner(Protocol):
    def decide(self, result: Result, cancel: Cancel) -> Call:
        """The next call, given the result of the last, or at first of a look ahead."""


MakePlanner = Callable[[Brief, Cancel], Planner]  # once for each task


def planner_for(config: PlannerConfig, tools: Mapping[str, Tool]) -> MakePlanner:
    if config.name == "builtin":
        return lambda brief, _: BuiltinPlanner(brief)
    from evolife.agent.llm.planner import LlmPlanner  # openai is slow to import
    from evolife.endpoint import Endpoint

    endpoint = Endpoint(config.model, config.base_url, config.timeout)
    return lambda brief, cancel: LlmPlanner(endpoint, config, tools, brief, cancel)
