"""Carrying out decisions. A call inside a skill is checked, counted and traced like any other."""

import json
import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from evolife.agent.results import Call, Decision, Report, Result
from evolife.agent.setbacks import Setbacks
from evolife.agent.spending import Spending
from evolife.agent.tools.tool import Tool
from evolife.agent.trace import Trace
from evolife.agent.workspace import Workspace
from evolife.errors import Failure, InputError
from evolife.memory.protocol import Memory
from evolife.memory.records import SkillEnding
from evolife.skills.cards import EMPTY, Card, Library
from evolife.skills.running import Routine
from evolife.skills.shelf import Shelf
from evolife.skills.situation import Situation

FATAL = ("unavailable", "cancelled", "halted", "out_of_distance", "out_of_time")


def library_of(memory: Memory) -> Library:
    """A robot can do its tasks without skills, and must still reach its dock."""
    try:
        return Shelf(memory).load()[1]
    except InputError as error:
        logging.getLogger(__name__).warning("%s No skill is used until it is rolled back.", error)
        return EMPTY


class Execution:
    def __init__(
        self,
        work: Workspace,
        tools: Mapping[str, Tool],
        library: Library,
        spent: Spending,
        trace: Trace,
        report: Report | None,
    ) -> None:
        self._work, self._tools, self._library = work, tools, library
        self._spent, self._trace, self._report = spent, trace, report
        self._situation = Situation(work.config.ask_people)

    def begin(self, first_look: Result) -> Result:
        self._setbacks = Setbacks(self._work, first_look)
        self._record(Call("observe"), first_look)
        return self._with_skills(first_look)

    def carry_out(self, call: Call) -> Result:
        """Choosing a skill is no call of its own, unless it is refused."""
        chosen = self._execute(call).chosen if call.tool == "run_skill" else None
        return self._with_skills(self._run(*chosen, call) if chosen else self._perform(call))

    def _run(self, card: Card, given: dict[str, Any], decided: Call) -> Result:
        first = self._spent.calls

        def perform(call: Call) -> Result:
            if self._spent.calls == first:
                call = replace(call, reason=decided.reason or call.reason, usage=decided.usage)
            return self._perform(call, card.name)

        try:
            ending, result = Routine(card, given, perform, self._situation).run()
        except Failure as failure:
            if failure.status != "unavailable":  # it may be memory that does not answer
                self._note(card, "failed" if failure.status.startswith("out_of") else "handed_back")
            raise
        self._note(card, ending)
        return result

    def _note(self, card: Card, ending: SkillEnding) -> None:
        self._trace.skill_ended(card.name, ending)
        self._work.services.memory.note_skill_use(card.name, ending)

    def _perform(self, call: Call, skill: str = "") -> Result:
        self._work.cancel.check()
        number = self._spent.take_call()
        self._trace.began(number, call, skill)
        result = self._setbacks.review(call, self._execute(call))
        self._record(call, result, skill)
        if self._report:
            arguments = json.dumps(call.arguments, ensure_ascii=False)
            said = (call.reason, result.status, result.text)
            self._report(Decision(number, call.tool, arguments, *said, skill))
        if result.status in FATAL:
            raise Failure(result.status, result.text)
        return result

    def _execute(self, call: Call) -> Result:
        try:
            if call.problem:
                raise Failure("invalid", call.problem)
            if call.tool not in self._tools:
                known = ", ".join(self._tools)
                raise Failure("invalid", f"There is no such tool. Use one of: {known}.")
            return self._tools[call.tool](self._work, call.arguments)
        except Failure as failure:
            return Result(failure.message, failure.status)

    def _record(self, call: Call, result: Result, skill: str = "") -> None:
        work = self._work
        self._situation.update(call, result, work.sought or work.presumed)
        self._trace.add(self._spent.calls, call, skill, result, work.pose, self._situation)

    def _with_skills(self, result: Result) -> Result:
        cards = [card for card in self._library.cards if card.applies(self._situation.facts)]
        self._work.skills = {card.name: card for card in cards}
        cards.sort(key=lambda card: -len(card.evidence))
        return replace(result, skills=cards, goal=self._situation.goal)
