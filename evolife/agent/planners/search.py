"""Finding one goal: from memory if possible, else by asking the way, else by exploring."""

import math

import numpy as np

from evolife.agent.planners import exploring
from evolife.agent.planners.directions import affirms, denies, says_arrived
from evolife.agent.planners.inquiry import Inquiry
from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.agent.planners.leads import Lead, Leads
from evolife.agent.planners.targets import Targets
from evolife.geometry import Array, norm
from evolife.memory.records import BELIEVED, PERSON, PLAUSIBLE, SURE, Thing
from evolife.perception.objects import is_door
from evolife.waypoints.candidates import Candidate
from evolife.words import Goal, relevance, same_kind, same_name

RECOGNITION_PATIENCE = 8.0  # metres explored to recognise the building, before asking instead
MOST_RETRIES = 3
BEFORE_DOOR = 0.5  # metres
ROOM_SEARCH = 6.0  # metres
FAIR_CHANCE, SLIM_CHANCE = 0.2, 0.03
SETTLED_FOR = 0.4  # a thing's confidence
CLOSE_LOOK, POINTED_WITHIN, ROUNDING = 1.5, 2.5, 0.9  # metres


class Search:
    def __init__(self, goal: Goal, robot: Knowledge) -> None:
        self._robot, self._targets = robot, Targets(goal, robot)
        self._inquiry = Inquiry(robot, lambda: self._targets.things(same_kind))
        self._looked_at: set[int] = set()
        self._dead_ends: list[Array] = []
        self._retries = 0
        self._leads = Leads(robot)
        self.guessed = False  # it settled for something that only resembles the goal
        self._unplaced = False  # the goal is saved in a site that has not been recognised
        self._hemmed_in = False  # by floor where a zone may lie

    @property
    def trouble(self) -> str:
        return self._targets.trouble

    @property
    def _goal(self) -> Goal:
        return self._targets.goal

    def run(self) -> Steps[bool]:
        robot, inquiry, targets = self._robot, self._inquiry, self._targets
        recalled_when, must_look = None, True
        while True:
            if recalled_when != robot.recognised:
                yield from self._recall()
                recalled_when = robot.recognised
            elif lead := self._leads.best(self._goal, targets.certainty()):
                yield from self._follow(lead)
            elif place := targets.place():
                arrival = yield from targets.visit_place(place)
                if arrival == "there" or (arrival == "blocked" and not targets.place()):
                    return arrival == "there"
            elif room := targets.unowned_room():
                if (yield from targets.visit_place(room)) == "there" and (
                    yield from self._is_here()
                ):
                    return True
            elif things := self._known_things():
                thing = yield from targets.nearest(things)
                if (yield from targets.visit(thing)) == "there" and (yield from self._is_it(thing)):
                    return True
            elif doubtful := self._worth_a_closer_look():
                self._looked_at.add(doubtful.id)
                yield from robot.do("navigate_object", "It may be that.", object=f"O{doubtful.id}")
                must_look = True
            elif must_look and not robot.looked_around:
                yield from self._look_around()
                yield from inquiry.refit()
            elif inquiry.hint and (hop := exploring.along_hint(self._candidates(), inquiry.hint)):
                must_look = yield from self._go(hop, "It lies the way that I was told.")
            elif inquiry.hint:  # it has led as far as it can
                if robot.looked_around and not (yield from self._go_to_door()):
                    yield from self._look_closer()
                must_look = True
            elif inquiry.open and (robot.driven >= inquiry.due_at or not self._unexplored()):
                if self._unplaced or (self._hemmed_in and not self._unexplored()):
                    yield from self._ask_where_we_are()
                elif (yield from self._ask_the_way()):
                    return True
                must_look = True
            elif hop := self._unexplored():
                must_look = yield from self._go(hop, "I have not looked there.")
            elif self._was_hindered and self._retries < MOST_RETRIES:
                self._try_again()
                must_look = True
            else:
                return (yield from self._settle())

    def _recall(self) -> Steps[None]:
        reason = f"I may have seen {self._goal.spoken} before."
        result = yield from self._robot.do("recall", reason, query=self._goal.name[:200])
        found = result.recalled
        self._unplaced = bool(found and found.elsewhere)
        self._hemmed_in = bool(found and found.zones_unplaced)
        self._inquiry.due_at = self._robot.driven + RECOGNITION_PATIENCE * self._unplaced
        if found and found.meant:
            name = self._goal.name.replace(self._goal.kind, found.meant)
            self._targets.goal = Goal(name, found.meant)

    @property
    def _was_hindered(self) -> bool:
        return bool(self._dead_ends) or self._targets.was_hindered

    def _try_again(self) -> None:
        """Whatever was in the way may have gone by now."""
        self._retries += 1
        self._dead_ends.clear()
        self._targets.forgive()
        self._robot.looked_around = False

    def _look_around(self) -> Steps[None]:
        yield from self._robot.do("observe", f"Look for {self._goal.spoken}.", views="around")
        self._robot.looked_around = True

    def _follow(self, lead: Lead) -> Steps[None]:
        """Searches the room that it leads to, until something better than the lead is seen."""
        robot = self._robot
        if not (yield from self._leads.follow(lead)):
            return
        until = robot.driven + ROOM_SEARCH
        while self._targets.certainty() < lead.certainty:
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
        robot, self._unplaced, self._hemmed_in = self._robot, False, False
        question = "I am not sure where I am. Which room or floor is this?"
        result = yield from robot.do("ask_human", "I may know this building.", question=question)
        if result.exchange:
            where = result.exchange.answer[:200]
            yield from robot.do("set_location", "A person told me.", where=where)

    def _known_things(self) -> list[Thing]:
        """If the request may mean one of several, only the one that a person pointed at."""
        inquiry, exact = self._inquiry, self._targets.things(same_name)
        if inquiry.open or inquiry.hint:  # to ask is cheaper than to drive to a glimpse
            unchecked = self._robot.unchecked
            exact = [t for t in exact if t.confidence >= BELIEVED or t.id not in unchecked]
        if exact and not (self._goal.particular and (inquiry.open or inquiry.was_directed)):
            return exact
        spent = inquiry.hint and not exploring.along_hint(self._candidates(), inquiry.hint)
        least = SLIM_CHANCE if spent else FAIR_CHANCE
        likeliest = sorted(self._targets.things(same_kind), key=inquiry.likelihood)[-1:]
        return [thing for thing in likeliest if inquiry.likelihood(thing) >= least]

    def _worth_a_closer_look(self) -> Thing | None:
        """Something that the detector could not tell from afar. Directions come first."""
        robot, inquiry = self._robot, self._inquiry
        things = self._targets.things(same_name, least=0.0)
        things = [t for t in things if t.confidence and t.id not in self._looked_at]
        things = [t for t in things if t.body.distance_from(robot.pose) > CLOSE_LOOK]
        if inquiry.hint or inquiry.open or not robot.looked_around:
            return None
        return min(things, key=lambda thing: thing.body.distance_from(robot.pose), default=None)

    def _is_it(self, thing: Thing) -> Steps[bool]:
        inquiry, exact = self._inquiry, same_name(thing.label, self._goal.kind)
        thing, seen = self._robot.things.get(thing.id, thing), self._robot.verdict == "present"
        confidence = thing.confidence
        if (plain := exact and not self._goal.particular) and confidence >= SURE:
            return True
        answer = (yield from inquiry.ask(f"Is this {self._goal.spoken}?")) if inquiry.open else ""
        if affirms(answer):
            yield from self._remember(object=f"O{thing.id}")
            return True
        if not answer:
            return exact and confidence >= BELIEVED
        # Someone who will not say yes or no may still point straight at it.
        middle = self._robot.pose.distance_to(thing.body.centre)
        within = POINTED_WITHIN if seen else min(POINTED_WITHIN, middle + ROUNDING)
        near = inquiry.hint is not None and inquiry.hint.length < within
        pointed_at = inquiry.likelihood(thing) >= 0.5 or (plain and confidence >= BELIEVED)
        return near and pointed_at and not denies(answer)

    def _is_here(self) -> Steps[bool]:
        inquiry = self._inquiry
        answer = (yield from inquiry.ask(f"Is this {self._goal.spoken}?")) if inquiry.open else ""
        if affirms(answer):
            yield from self._remember()
        self.guessed = not answer
        return affirms(answer) or not answer

    def _go_to_door(self) -> Steps[bool]:
        """A person opens only a door that the robot is at. False if none seems to be in the way."""
        robot, inquiry, hint = self._robot, self._inquiry, self._inquiry.hint
        doors = [t for t in robot.things.values() if is_door(t.label) and t.confidence >= PLAUSIBLE]
        doors = [t for t in doors if t.id not in self._looked_at and t.id not in robot.gone]
        if not hint or not doors:
            return False
        fronts = [door.body.face[0].apply([-BEFORE_DOOR, 0]) for door in doors]
        gains = hint.to_go(robot.pose.xy) - hint.to_go(np.array(fronts))
        if not gains.max() > 0:
            return False
        door = doors[gains.argmax()]
        self._looked_at.add(door.id)
        yield from robot.do("navigate_object", "The way leads through it.", object=f"O{door.id}")
        inquiry.hint, inquiry.due_at = None, robot.driven
        return True

    def _look_closer(self) -> Steps[None]:
        """The goal may be small, or on something: go up to whatever stands where we were sent."""
        robot, inquiry = self._robot, self._inquiry
        things = [thing for thing in robot.things.values() if thing.id not in self._looked_at]
        things = [thing for thing in things if thing.label != PERSON]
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
        self._dead_ends.clear()  # the way may well lead through one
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
        if result.status == "not_found":  # a skill has looked again, so there are new ones
            return False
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
        for thing in self._targets.things(same_kind, least=SETTLED_FOR):
            if not self._goal.particular and relevance(self._goal.kind, thing.label) == 1:
                self.guessed = thing.confidence < BELIEVED
                return (yield from self._targets.visit(thing)) == "there"
        return False
