"""Examples of a planner's write, query and act decisions, as the `llm` planner would be asked."""

from evolife.agent.llm.dialects import Said
from evolife.agent.llm.planner import opening
from evolife.agent.planners.builtin import BuiltinPlanner
from evolife.agent.results import Brief, Call, Result
from evolife.agent.tools import TOOLS
from evolife.cancel import Cancel
from evolife.training.examples import Example, Kind

WRITES = ("remember_place", "remember_scene", "remember_fact", "correct_memory", "forget")


class Recorder:
    """`builtin`, with the prompt that a model with no pictures would have got at each decision."""

    def __init__(self, brief: Brief, examples: list[Example]) -> None:
        self._planner, self._examples = BuiltinPlanner(brief), examples
        self._dialect, self._transcript = opening("json", 0, TOOLS, brief)
        self._said: Said | None = None

    def decide(self, result: Result, cancel: Cancel) -> Call:
        self._transcript.add(self._said, result)
        self._said = Said(call := self._planner.decide(result, cancel))
        reply = self._dialect.exchange(0, self._said, "")[0]["content"]
        kind: Kind = "write" if call.tool in WRITES else "query" if call.tool == "recall" else "act"
        self._examples.append(Example.of(kind, self._transcript.messages(), reply))
        return call
