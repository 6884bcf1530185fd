"""Running a card: each step is checked, a setback is mended as it says, and a surprise ends it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from evolife.agent import wording
from evolife.agent.results import Call, Made, Result
from evolife.memory.records import SkillEnding
from evolife.skills.cards import FACTS, Card, Recovery, Step, holds
from evolife.skills.situation import Situation

MOST_RETRIES = 3  # for one step


class Routine:
    def __init__(
        self,
        card: Card,
        given: Mapping[str, Any],
        perform: Callable[[Call], Result],
        situation: Situation,
    ) -> None:
        self._card, self._given, self._perform, self._situation = card, given, perform, situation
        self._made: list[Made] = []

    def run(self) -> tuple[SkillEnding, Result]:
        ending, why = self._steps()
        return ending, _as_one(f"The skill {self._card.name} {why}", self._made)

    def _steps(self) -> tuple[SkillEnding, str]:
        card, situation = self._card, self._situation
        for number, step in enumerate(card.steps, 1):
            if number > 1 and situation.surprised:
                return "handed_back", "stopped early, since something has changed."
            if number > 1 and (invalid := [c for c in card.unless if holds(c, situation.facts)]):
                return "handed_back", f"stopped early, since {_in_words(invalid[0])}."
            status = self._insist(step, f"Step {number} of {card.name}.").status
            if number == 1 and status in ("invalid", "not_found"):  # no fault of the card's
                return "handed_back", "could not start."
            if status != "ok":
                return "failed", "failed."
        if missed := [one for one in card.achieves if not holds(one, situation.facts)]:
            return "failed", f"ran, but did not achieve that {_in_words(missed[0])}."
        return "done", "is done."

    def _insist(self, step: Step, reason: str) -> Result:
        result = self._make(step, reason)
        for tried in range(MOST_RETRIES):
            if not (fitting := self._recoveries(step, result)):
                break
            remedies = fitting[min(tried, len(fitting) - 1)].steps
            why = f"How {self._card.name} recovers."
            mended = all(self._make(remedy, why).status == "ok" for remedy in remedies)
            result = self._make(step, f"{self._card.name} tries again.")
            if not mended:
                break
        self._made[-1] = replace(self._made[-1], stands=True)
        return result

    def _recoveries(self, step: Step, result: Result) -> list[Recovery]:
        facts = self._situation.facts
        in_vain = "unanswered" in facts or "can_ask" not in facts
        return [
            one
            for one in self._card.recover
            if (one.tool, one.status) == (step.tool, result.status)
            and all(holds(condition, facts) for condition in one.when)
            and not (in_vain and any(remedy.tool == "ask_human" for remedy in one.steps))
        ]

    def _make(self, step: Step, reason: str) -> Result:
        call = Call(step.tool, step.filled(self._given, self._situation.goal), reason)
        self._made.append(Made(call, result := self._perform(call)))
        return result


def _in_words(condition: str) -> str:
    meaning = FACTS[condition.removeprefix("not ")]
    return f"it is not so that {meaning}" if condition.startswith("not ") else meaning


def _as_one(heading: str, made: list[Made]) -> Result:
    """How each step ended, with the latest look in full and what only earlier ones showed."""
    results = [one.result for one in made]
    looks = [result for result in results if result.candidates is not None]
    kept = [result for result in results if result.candidates is None or result is looks[-1]]
    latest = (looks or results)[-1]
    details = "".join(result.details for result in kept)
    if pose := latest.pose:
        things = {t.id: wording.thing_line(t, pose) for look in looks for t in look.things}
        places = {p.id: wording.place_line(p, pose) for look in looks for p in look.places}
        earlier = [line for line in (*things.values(), *places.values()) if line not in details]
        details += wording.section("Seen earlier in the skill", earlier)
    told = [one for one in made if one.stands or one.result.exchange]
    lines = [f"{one.call.tool} [{one.result.status}]: {one.result.text}" for one in told]
    heading += " It tried to recover from a setback." * any(not one.stands for one in made)
    return replace(
        latest,
        text="\n".join([heading, *lines]),
        status=results[-1].status,
        details=details,
        pictures=[picture for result in kept for picture in result.pictures],
        exchange=next((result.exchange for result in results[::-1] if result.exchange), None),
        made=made,
    )
