"""The facts that cards go by. They come from the calls and results of this task alone."""

from evolife.agent.planners.directions import affirms
from evolife.agent.results import Call, Result
from evolife.geometry import Pose
from evolife.words import goals, same_name

SAME_SPOT = 0.3  # metres


class Situation:
    def __init__(self, can_ask: bool) -> None:
        self.facts = {"can_ask"} if can_ask else set()
        self.goal = ""
        self.surprised = False  # the latest call failed, or changed what memory holds of the goal
        self._labels: dict[str, str] = {}  # by id
        self._let_down: set[str] = set()
        self._looked_from: Pose | None = None

    def update(self, call: Call, result: Result, goal: str) -> None:
        if call.tool == "stop":
            self._set("has_directions", False)
        if call.tool == "ask_human" and result.status != "invalid":
            self._heard(call, result)
        self.goal = goal
        self.surprised = result.status != "ok" or bool(result.recalled and call.tool != "recall")
        self._set("checked", result.verdict == "present")
        self._looked(call, result)
        self._noticed(call, result)

    def _heard(self, call: Call, result: Result) -> None:
        self._set("unanswered", result.exchange is None)
        if call.arguments.get("way_to"):
            self._set(
                "has_directions", bool(result.exchange and not affirms(result.exchange.answer))
            )

    def _looked(self, call: Call, result: Result) -> None:
        if call.arguments.get("views") == "around" or call.tool == "observe_panorama_candidates":
            self._looked_from = result.pose
        if result.pose:
            spot = self._looked_from
            self._set("looked_around", bool(spot and spot.distance_to(result.pose.xy) < SAME_SPOT))

    def _noticed(self, call: Call, result: Result) -> None:
        if result.recognised not in (None, "recognised" in self.facts):
            self._labels = {}
            self._set("recognised", bool(result.recognised))
        self._labels |= {f"O{thing.id}": thing.label for thing in result.things}
        self._labels |= {f"P{place.id}": place.label for place in result.places}
        self._let_down.update(f"O{key}" for key in result.gone)
        target = str(call.arguments.get("object") or call.arguments.get("place")).upper()
        if result.status != "ok" or result.verdict in ("gone", "mistaken"):
            self._let_down.add(target)
        else:
            self._let_down.discard(target)
        names = [self.goal, *(goal.kind for goal in goals(f"the {self.goal}")[:1])]
        labels = {label for key, label in self._labels.items() if key not in self._let_down}
        self._set("goal_known", any(same_name(one, name) for one in labels for name in names))

    def _set(self, fact: str, true: bool) -> None:
        (self.facts.add if true else self.facts.discard)(fact)
