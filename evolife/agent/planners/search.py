"""Finding one goal: from memory if possible, else by asking the way, else by exploring."""

import math
from collections.abc import Callable

from evolife.agent.planners import arriving, exploring
from evolife.agent.planners.arriving import Arrival
from evolife.agent.planners.directions import affirms, denies, says_arrived
from evolife.agent.planners.inquiry import Inquiry
from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.agent.planners.leads import Lead, Leads
from evolife.geometry import Array, norm
from evolife.memory.records import Place, Thing
from evolife.waypoints.candidates import Candidate
from evolife.words import Goal, relevance, same_kind, same_name

RECOGNITION_PATIENCE = 8.0  # metres explored to recognise the building, before asking instead
TRY_AGAIN_AFTER = 2.0  # metres, by when the map may show a way that it did not
ROOM_SEARCH = 6.0  # metres
MOST_TRIES = 3
LIKELY, POSSIBLE = 0.2, 0.03
TROUBLES = {"blocked": "The way to {} is blocked.", "out_of_reach": "I cannot get close to {}."}


class Search:
    def __init__(self, goal: Goal, robot: Knowledge) -> None:
        self._goal, self._robot = goal, robot
        self._inquiry = Inquiry(robot, lambda: self._things(same_kind))
        self._tries: dict[str, list[float]] = {}  # the odometer at each, by the id that was tried
        self._looked_at: set[int] = set()
        self._dead_ends: list[Array] = []
        self._leads = Leads(robot)
        self._unplaced = False  # the goal is saved in a site that has not been recognised
        self.trouble = f"I could not find {goal.spoken}."

    def run(self) -> Steps[bool]:
        robot, inquiry = self._robot, self._inquiry
        recalled_when, must_look = None, True
        while True:
            if recalled_when != robot.recognised:
                yield from self._recall()
                recalled_when = robot.recognised
            elif lead := self._leads.best(self._goal, self._certainty()):
                yield from self._follow(lead)
            elif place := self._known_place():
                arrival = yield from self._visit_place(place)
                if arrival == "there" or (arrival == "blocked" and not self._known_place()):
                    return arrival == "there"
            elif things := self._known_things():
                thing = yield from self._nearest(things)
                if (yield from self._visit(thing)) == "there" and (yield from self._is_it(thing)):
                    return True
            elif must_look and not robot.looked_around:
                yield from self._look_around()
                yield from inquiry.refit()
            elif inquiry.hint and (hop := exploring.along_hint(self._candidates(), inquiry.hint)):
                must_look = yield from self._go(hop, "It lies the way that I was told.")
            elif inquiry.hint:  # it has led as far as it can
                if robot.looked_around:
                    yield from self._look_closer()
                must_look = True
            elif inquiry.open and (robot.driven >= inquiry.due_at or not self._unexplored()):
                if self._unplaced:
                    yield from self._ask_where_we_are()
                elif (yield from self._ask_the_way()):
                    return True
                must_look = True
            elif hop := self._unexplored():
                must_look = yield from self._go(hop, "I have not looked there.")
            else:
                return (yield from self._settle())

    def _recall(self) -> Steps[None]:
        reason = f"I may have seen {self._goal.spoken} before."
        result = yield from self._robot.do("recall", reason, query=self._goal.name[:200])
        found = result.recalled
        self._unplaced = bool(found and found.elsewhere)
        self._inquiry.due_at = self._robot.driven + RECOGNITION_PATIENCE * self._unplaced
        if found and found.meant:
            name = self._goal.name.replace(self._goal.kind, found.meant)
            self._goal = Goal(name, found.meant)

    def _look_around(self) -> Steps[None]:
        yield from self._robot.do("observe", f"Look for {self._goal.spoken}.", views="around")
        self._robot.looked_around = True

    def _follow(self, lead: Lead) -> Steps[None]:
        """Searches the room that it leads to, until something better than the lead is seen."""
        robot = self._robot
        if not (yield from self._leads.follow(lead)):
            return
        until = robot.driven + ROOM_SEARCH
        while self._certainty() < lead.certainty:
            candidates = self._candidates().items()
            inside = {
                n: c for n, c in candidates if not c.doorway and c.distance < until - robot.driven
            }
            if not robot.looked_around:
                yield from self._look_around()
            elif hop := exploring.most_promising(inside):
                yield from self._go(hop, "It should be in this room.")
            else:
                return

    def _ask_where_we_are(self) -> Steps[None]:
        robot, self._unplaced = self._robot, False
        question = "I am not sure where I am. Which room or floor is this?"
        result = yield from robot.do("ask_human", "I may know this building.", question=question)
        if result.exchange:
            where = result.exchange.answer[:200]
            yield from robot.do("set_location", "A person told me.", where=where)

    def _certainty(self) -> float:
        """Of the best that the robot has seen for itself."""
        place = self._known_place()
        if place and not place.thing_id:
            return 1.0
        named = [t for t in self._robot.things.values() if place and t.id == place.thing_id]
        return max((thing.certainty for thing in named or self._things(same_name)), default=0.0)

    def _worth_a_try(self, name: str) -> bool:
        tries = self._tries.get(name, [-math.inf])
        return len(tries) < MOST_TRIES and self._robot.driven > tries[-1] + TRY_AGAIN_AFTER

    def _tried(self, name: str, arrival: Arrival) -> Arrival:
        again = arrival == "out_of_reach"
        self._tries.setdefault(name, []).append(self._robot.driven if again else math.inf)
        self.trouble = TROUBLES.get(arrival, "I could not find {}.").format(self._goal.spoken)
        return arrival

    def _known_place(self) -> Place | None:
        places = [
            place
            for place in self._robot.places.values()
            if same_name(place.label, self._goal.name) and self._worth_a_try(f"P{place.id}")
        ]
        return min(places, key=lambda p: self._robot.pose.distance_to(p.pose.xy), default=None)

    def _known_things(self) -> list[Thing]:
        """If the request may mean one of several, only the one that a person pointed at."""
        inquiry, exact = self._inquiry, self._things(same_name)
        if exact and not (self._goal.particular and (inquiry.open or inquiry.was_directed)):
            return exact
        spent = inquiry.hint and not exploring.along_hint(self._candidates(), inquiry.hint)
        least = POSSIBLE if spent else LIKELY
        likeliest = sorted(self._things(same_kind), key=inquiry.likelihood)[-1:]
        return [thing for thing in likeliest if inquiry.likelihood(thing) >= least]

    def _things(self, matches: Callable[[str, str], bool]) -> list[Thing]:
        things = [t for t in self._robot.things.values() if matches(t.label, self._goal.kind)]
        things = [thing for thing in things if thing.id not in self._robot.gone]
        return [thing for thing in things if self._worth_a_try(f"O{thing.id}")]

    def _nearest(self, things: list[Thing]) -> Steps[Thing]:
        surest = max(thing.certainty for thing in things)
        things = [thing for thing in things if thing.certainty > surest / 2]
        if len(things) == 1:
            return things[0]
        robot = self._robot
        found = yield from robot.do("recall", "Which is nearest?", query=self._goal.kind[:200])
        unrouted = {thing.id: 1e3 + thing.body.distance_from(robot.pose) for thing in things}
        return min(things, key=lambda thing: (unrouted | found.distances)[thing.id])

    def _visit_place(self, place: Place) -> Steps[Arrival]:
        name = f"P{place.id}"
        arrival: Arrival = "gone"
        if not place.thing_id:
            spoken = self._goal.spoken
            arrival = yield from arriving.drive(self._robot, spoken, "navigate_place", place=name)
        elif thing := self._robot.things.get(place.thing_id):
            arrival = yield from self._visit(thing)
        return self._tried(name, arrival)

    def _visit(self, thing: Thing) -> Steps[Arrival]:
        arrival = yield from arriving.reach(self._robot, self._goal.spoken, thing)
        return self._tried(f"O{thing.id}", arrival)

    def _is_it(self, thing: Thing) -> Steps[bool]:
        inquiry, exact = self._inquiry, same_name(thing.label, self._goal.kind)
        if exact and not self._goal.particular:
            return True
        answer = (yield from inquiry.ask(f"Is this {self._goal.spoken}?")) if inquiry.open else ""
        if affirms(answer):
            yield from self._remember(object=f"O{thing.id}")
            return True
        if not answer:
            return exact
        # Someone who will not say yes or no may still point straight at it.
        near = inquiry.hint is not None and inquiry.hint.length < 2.5
        return near and inquiry.likelihood(thing) >= 0.5 and not denies(answer)

    def _look_closer(self) -> Steps[None]:
        """The goal may be small, or on something: go up to whatever stands where we were sent."""
        robot, inquiry = self._robot, self._inquiry
        things = [thing for thing in robot.things.values() if thing.id not in self._looked_at]
        thing = max(things, key=inquiry.likelihood, default=None)
        if thing and inquiry.likelihood(thing) >= 0.5 and inquiry.asked > 1:
            self._looked_at.add(thing.id)
            yield from robot.do("navigate_object", "I was sent there.", object=f"O{thing.id}")
            inquiry.due_at = robot.driven
        inquiry.hint = None

    def _ask_the_way(self) -> Steps[bool]:
        """True if the answer is that we are there."""
        question = f"Could you tell me the way to {self._goal.spoken}?"
        if self._inquiry.asked or not self._unexplored():
            question += " If a shut door is in the way, please open it."
        answer = yield from self._inquiry.ask(question, way_to=self._goal.name[:80])
        if says_arrived(answer):
            yield from self._remember()
            return True
        self._robot.looked_around &= not relevance("opened", answer)
        return False

    def _remember(self, **thing: str) -> Steps[None]:
        place = {"label": self._goal.name[:80], "description": "A person confirmed it.", **thing}
        yield from self._robot.do("remember_place", "Next time I need not ask.", **place)

    def _candidates(self) -> dict[str, Candidate]:
        return {
            name: candidate
            for name, candidate in self._robot.candidates.items()
            if all(norm(candidate.point - end) > 0.5 for end in self._dead_ends)
        }

    def _unexplored(self) -> exploring.Hop | None:
        return exploring.most_promising(self._candidates())

    def _go(self, hop: exploring.Hop, reason: str) -> Steps[bool]:
        """True if a look around is due."""
        robot = self._robot
        point, began = robot.candidates[hop.candidate].point, robot.driven
        limit = {"at_most": hop.metres} if math.isfinite(hop.metres) else {}
        result = yield from robot.do("navigate_candidate", reason, candidate=hop.candidate, **limit)
        if result.status != "ok" or robot.driven - began < 0.1:
            self._dead_ends.append(point)
        if not hop.then_look:
            yield from self._inquiry.refit()
        return hop.then_look

    def _settle(self) -> Steps[bool]:
        """With nobody to ask and nowhere left to look, a "dining table" will do for "table"."""
        goal = self._goal
        yield from self._recall()
        if self._goal != goal:  # something that was seen meanwhile goes by another word for it
            return (yield from self.run())
        for thing in self._things(same_kind):
            if relevance(self._goal.kind, thing.label) == 1 and not self._goal.particular:
                return (yield from self._visit(thing)) == "there"
        return False
