"""The known places and objects that may be a goal, and how the visits to them have gone."""

import math
from collections.abc import Callable

from evolife.agent.planners import arriving
from evolife.agent.planners.arriving import Arrival
from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.memory.records import BELIEVED, PLAUSIBLE, Place, Thing
from evolife.words import Goal, same_name, without_owner

TRY_AGAIN_AFTER = 2.0  # metres, by when the map may show a way that it did not
MOST_TRIES = 3
TROUBLES = {"blocked": "The way to {} is blocked.", "out_of_reach": "I cannot get close to {}."}


class Targets:
    def __init__(self, goal: Goal, robot: Knowledge) -> None:
        self.goal, self._robot = goal, robot
        self._tries: dict[str, list[float]] = {}  # the odometer at each, by the id that was tried
        self.trouble = f"I could not find {goal.spoken}."

    def place(self) -> Place | None:
        return self._nearest_place(self.goal.name)

    def unowned_room(self) -> Place | None:
        """The place "Office", which may be what "my office" means."""
        place = self._nearest_place(without_owner(self.goal.name))
        return place if place and not place.thing_id else None

    def _nearest_place(self, name: str) -> Place | None:
        places = [
            place
            for place in self._robot.places.values()
            if same_name(place.label, name) and self._worth_a_try(f"P{place.id}")
        ]
        return min(places, key=lambda p: self._robot.pose.distance_to(p.pose.xy), default=None)

    def things(self, matches: Callable[[str, str], bool], least: float = PLAUSIBLE) -> list[Thing]:
        """Those with at least that confidence."""
        things = [t for t in self._robot.things.values() if matches(t.label, self.goal.kind)]
        things = [thing for thing in things if thing.id not in self._robot.gone]
        things = [thing for thing in things if thing.confidence >= least]
        return [thing for thing in things if self._worth_a_try(_name(thing))]

    def certainty(self) -> float:
        """Of the best that the robot has seen for itself."""
        place = self.place()
        if place and not place.thing_id:
            return 1.0
        named = [t for t in self._robot.things.values() if place and t.id == place.thing_id]
        return max((thing.certainty for thing in named or self.things(same_name)), default=0.0)

    def nearest(self, things: list[Thing]) -> Steps[Thing]:
        things = [thing for thing in things if thing.confidence >= BELIEVED] or things
        surest = max(thing.certainty for thing in things)
        things = [thing for thing in things if thing.certainty > surest / 2]
        if len(things) == 1:
            return things[0]
        robot = self._robot
        found = yield from robot.do("recall", "Which is nearest?", query=self.goal.kind[:200])
        unrouted = {thing.id: 1e3 + thing.body.distance_from(robot.pose) for thing in things}
        return min(things, key=lambda thing: (unrouted | found.distances)[thing.id])

    def visit_place(self, place: Place) -> Steps[Arrival]:
        name = f"P{place.id}"
        arrival: Arrival = "gone"
        if not place.thing_id:
            spoken = self.goal.spoken
            arrival = yield from arriving.drive(self._robot, spoken, "navigate_place", place=name)
            if arrival == "gone":  # the site is in doubt, and may be recognised again
                arrival = "out_of_reach"
        elif thing := self._robot.things.get(place.thing_id):
            arrival = yield from self.visit(thing)
        return self._tried(name, arrival)

    def visit(self, thing: Thing) -> Steps[Arrival]:
        arrival = yield from arriving.reach(self._robot, self.goal.spoken, thing)
        return self._tried(_name(self._robot.things.get(thing.id, thing)), arrival)

    @property
    def was_hindered(self) -> bool:
        return any(map(math.isfinite, (tries[-1] for tries in self._tries.values())))

    def forgive(self) -> None:
        """Those that it was kept from are worth one more try."""
        self._tries = {n: tries for n, tries in self._tries.items() if math.isinf(tries[-1])}

    def _worth_a_try(self, name: str) -> bool:
        tries = self._tries.get(name, [-math.inf])
        return len(tries) < MOST_TRIES and self._robot.driven > tries[-1] + TRY_AGAIN_AFTER

    def _tried(self, name: str, arrival: Arrival) -> Arrival:
        if arrival == "unchecked":
            return arrival
        again = arrival in ("out_of_reach", "blocked")
        self._tries.setdefault(name, []).append(self._robot.driven if again else math.inf)
        self.trouble = TROUBLES.get(arrival, "I could not find {}.").format(self.goal.spoken)
        return arrival


def _name(thing: Thing) -> str:
    """A glimpse that came to nothing gets a fresh try if later views bear it out."""
    return f"O{thing.id}" if thing.confidence >= BELIEVED else f"glimpse {thing.id}"
