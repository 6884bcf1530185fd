"""Finding when a card applies, by playing it against the runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from evolife.skills.cards import FACTS, Card, holds
from evolife.skills.runs import Act, Run, given_by

CONDITIONS = [*FACTS, *(f"not {fact}" for fact in FACTS)]
MOST_CONDITIONS = 4
WASTED_CALL, NEEDLESS_QUESTION, FAILED_STEP = 2.0, 4.0, 1.0  # in decisions
WORTH_A_CONDITION, SHARE_OF_GAIN = 2.0, 0.05


@dataclass(frozen=True)
class Chance:
    """A run's call that a card could have started with."""

    before: list[str]  # the facts
    acts: list[Act]  # from that call on
    matched: int  # how many of them are the card's steps
    success: bool


def chances(card: Card, runs: Sequence[Run]) -> list[Chance]:
    """In the successful runs, and in the failed ones of tasks that another run solved."""
    solved = {run.task for run in runs if run.success}
    return [one for run in runs if run.task in solved for one in _chances(card, run)]


def _chances(card: Card, run: Run) -> Iterator[Chance]:
    for at in range(1, len(run.acts)):
        acts = run.acts[at : at + len(card.steps)]
        same = [a.is_call_of(s, given_by(acts)) for a, s in zip(acts, card.steps, strict=False)]
        if same[0]:
            yield Chance(run.acts[at - 1].facts, acts, [*same, False].index(False), run.success)


def gain(card: Card, found: Sequence[Chance]) -> float:
    """The decisions that it would have saved, less the harm that it would have done."""
    return sum(_gain(card, chance) for chance in found if card.applies(chance.before))


def _gain(card: Card, chance: Chance) -> float:
    for saved, act in enumerate(chance.acts[: chance.matched]):
        stops = act.surprised or any(holds(one, act.facts) for one in card.unless)
        if stops or saved == len(card.steps) - 1:
            return saved if chance.success else -FAILED_STEP * (act.status != "ok")
    asks = any(step.tool == "ask_human" for step in card.steps[chance.matched :])
    return (chance.matched - 1 - (NEEDLESS_QUESTION if asks else WASTED_CALL)) * chance.success


def _completes(card: Card, chance: Chance) -> bool:
    """A condition that always cuts a card short only makes it a copy of a shorter one."""
    stopped = any(holds(one, act.facts) for one in card.unless for act in chance.acts[:-1])
    return chance.matched == len(card.steps) and card.applies(chance.before) and not stopped


def conditioned(card: Card, found: Sequence[Chance]) -> Card:
    """Adds the condition that gains most, for as long as one gains enough."""
    for _ in range(MOST_CONDITIONS):
        now = gain(card, found)
        variants = [
            card.model_copy(update={field: [*held, condition]})
            for field, held in (("when", card.when), ("unless", card.unless))
            for condition in CONDITIONS
            if condition.removeprefix("not ") not in [c.removeprefix("not ") for c in held]
        ]
        variants = [one for one in variants if any(_completes(one, chance) for chance in found)]
        best = max(variants, key=lambda variant: gain(variant, found), default=card)
        if gain(best, found) - now < max(WORTH_A_CONDITION, SHARE_OF_GAIN * now):
            break
        card = best
    return card


def _held_throughout(fact: str, chance: Chance) -> bool:
    return fact in chance.before and all(fact in act.facts for act in chance.acts)


def effects(card: Card, found: Sequence[Chance]) -> list[str]:
    """The facts that held after every whole run of its steps, and that it mostly brought about."""
    whole = [one for one in found if one.matched == len(card.steps) and one.success]
    whole = [one for one in whole if not any(act.surprised for act in one.acts)]
    return [
        fact
        for fact in (FACTS if whole else ())
        if all(fact in one.acts[-1].facts for one in whole)
        and 2 * sum(map(partial(_held_throughout, fact), whole)) <= len(whole)
    ]
