"""Where else to look for a goal: where it was said to be, where its kind belongs, or a scene."""

from collections.abc import Iterator
from dataclasses import dataclass

from evolife.agent.planners import arriving
from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.memory.records import LOCATIONS, Recollection
from evolife.words import Goal, same_name, stems, without_owner

SCENE_WORTH = 0.4  # a scene shows where it was, and nothing keeps a scene up to date


@dataclass(frozen=True)
class Lead:
    handle: str
    where: str  # the name of a place or a thing; empty for a scene
    certainty: float


class Leads:
    def __init__(self, robot: Knowledge) -> None:
        self._robot = robot
        self._open: dict[str, Lead] = {}
        self._followed: set[str] = set()

    def best(self, goal: Goal, better_than: float) -> Lead | None:
        self._open.update({lead.handle: lead for lead in _leads(self._robot.recalled, goal)})
        leads = [lead for handle, lead in self._open.items() if handle not in self._followed]
        lead = max(leads, key=lambda one: one.certainty, default=None)
        return lead if lead and lead.certainty > better_than else None

    def follow(self, lead: Lead) -> Steps[bool]:
        """True if the robot got there."""
        self._followed.update(h for h, other in self._open.items() if other.where == lead.where)
        kind, handle = (yield from self._resolve(lead)) if lead.where else ("scene", lead.handle)
        if not handle:
            return False
        spoken, target = lead.where or "it", {kind: handle}
        return (
            yield from arriving.drive(self._robot, spoken, f"navigate_{kind}", **target)
        ) == "there"

    def _resolve(self, lead: Lead) -> Steps[tuple[str, str]]:
        robot, names = self._robot, (lead.where, without_owner(lead.where))
        found = yield from robot.do(
            "recall", f"{lead.handle} points there.", query=lead.where[:200]
        )
        places = [p for p in found.places if any(same_name(p.label, name) for name in names)]
        things = [t for t in found.things if any(same_name(t.label, name) for name in names)]
        if places:
            return "place", f"P{min(places, key=lambda p: robot.pose.distance_to(p.pose.xy)).id}"
        return "object", f"O{things[0].id}" if things else ""


def _leads(found: Recollection, goal: Goal) -> Iterator[Lead]:
    kind = stems(goal.kind)
    for fact in found.facts:
        said = stems(without_owner(fact.subject))
        general = said == kind[-len(said) :]  # "mug", for a red mug
        if fact.relation in LOCATIONS and (general or same_name(fact.subject, goal.name)):
            yield Lead(f"F{fact.id}", fact.value, fact.certainty)
    for rule in found.rules:
        if rule.relation in LOCATIONS and rule.about in (*kind[-1:], *goal.name.split()):
            yield Lead(f"R{rule.id}", rule.value, rule.certainty)
    seen = any(same_name(thing.label, goal.kind) for thing in found.things)
    gone = [e.at for e in found.events if e.kind == "missing" and same_name(e.subject, goal.kind)]
    for scene in found.scenes if not seen else []:
        shown = any(same_name(name, goal.kind) for name in scene.objects)
        if shown and scene.seen_at > max(gone, default=0.0):
            yield Lead(f"S{scene.id}", "", SCENE_WORTH * scene.certainty)
