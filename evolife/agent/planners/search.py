"""Finding one goal: from memory if possible, else by asking the way, else by exploring."""

import math
from collections.abc import Callable

from evolife.agent.planners import exploring
from evolife.agent.planners.directions import affirms, denies, says_arrived
from evolife.agent.planners.hint import Hint
from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.geometry import Array, norm
from evolife.memory.records import Place, Thing
from evolife.waypoints.candidates import Candidate
from evolife.words import Goal, relevance, same_kind, same_name

MOST_QUESTIONS = 8
MOST_LETDOWNS = 3  # questions in a row that bring silence, or no directions
ASK_AGAIN_AFTER = 4.0  # metres
RECOGNITION_PATIENCE = 15.0  # metres explored to recognise the building, before asking instead
SECOND_TRY_AFTER = 3.0
WITHIN_REACH = 0.98
LIKELY = 0.2
DOOR_REQUESTS = 2


class Search:
    def __init__(self, goal: Goal, robot: Knowledge, can_ask: bool) -> None:
        self.goal, self.robot = goal, robot
        self.trouble = ""
        self.hint: Hint | None = None
        self.asked_at = self.ask_after = robot.driven  # metres on the robot's odometer
        self.questions_left = MOST_QUESTIONS if can_ask else 0
        self.asked = self.letdowns = 0
        self.ruled_out: set[str] = set()
        self.out_of_reach: dict[str, float] = {}  # with the odometer's reading when it was tried
        self.dead_ends: list[Array] = []

    def run(self) -> Steps[bool]:
        robot, recalled_when, must_look = self.robot, None, True
        while True:
            if recalled_when != robot.recognised:
                yield from self._recall()
                recalled_when = robot.recognised
            elif place := self._known_place():
                if (yield from self._visit_place(place)) or place.id in robot.places:
                    return not self.trouble
            elif things := self._known_things():
                if (yield from self._visit_thing((yield from self._nearest(things)))):
                    return True
            elif must_look and not robot.looked_around:
                yield from robot.do("observe", f"Look for {self.goal.spoken}.", views="around")
                robot.looked_around = True
                yield from self._fit_hint()
            elif self.hint and (hop := exploring.along_hint(self._candidates(), self.hint)):
                must_look = yield from self._go(hop, "It lies the way that I was told.")
            elif self.hint:  # it has led as far as it can
                if robot.looked_around:
                    self.hint = None
                must_look = True
            elif self.questions_left and (robot.driven >= self.ask_after or not self._unexplored()):
                if (yield from self._ask_the_way()):
                    return True
                must_look = True
            elif hop := self._unexplored():
                must_look = yield from self._go(hop, "I have not looked there.")
            else:
                return (yield from self._settle())

    def _recall(self) -> Steps[None]:
        reason = f"I may have seen {self.goal.spoken} before."
        result = yield from self.robot.do("recall", reason, query=self.goal.name[:200])
        self.ask_after = self.robot.driven + RECOGNITION_PATIENCE * result.elsewhere

    def _known_place(self) -> Place | None:
        places = [
            place
            for place in self.robot.places.values()
            if same_name(place.label, self.goal.name) and f"P{place.id}" not in self.ruled_out
        ]
        return min(places, key=lambda p: self.robot.pose.distance_to(p.pose.xy), default=None)

    def _known_things(self) -> list[Thing]:
        """If the request may mean one of several, only the one that a person pointed at."""
        exact = self._things(same_name)
        if exact and not (self.goal.particular and (self.questions_left or self.hint)):
            return exact
        if self.hint is None:
            return []
        likely = sorted(self._things(same_kind), key=self._likelihood)[-1:]
        return [thing for thing in likely if self._likelihood(thing) >= LIKELY]

    def _things(self, matches: Callable[[str, str], bool]) -> list[Thing]:
        things = [t for t in self.robot.things.values() if f"O{t.id}" not in self.ruled_out]
        return [thing for thing in things if matches(thing.label, self.goal.kind)]

    def _likelihood(self, thing: Thing) -> float:
        return self.hint.share_near(thing.body.centre) if self.hint else 0.0

    def _nearest(self, things: list[Thing]) -> Steps[Thing]:
        if len(things) == 1:
            return things[0]
        found = yield from self.robot.do("recall", "Which is nearest?", query=self.goal.kind[:200])
        known = {thing.id for thing in found.things}
        return min(
            [thing for thing in things if thing.id in known] or things,
            key=lambda t: found.distances.get(t.id, 1e3 + t.body.distance_from(self.robot.pose)),
        )

    def _visit_place(self, place: Place) -> Steps[bool]:
        """A place that only names an object is dropped if that turns out to be gone."""
        self.ruled_out.add(name := f"P{place.id}")
        if thing := self.robot.things.get(place.thing_id):
            arrived = yield from self._visit_thing(thing, sure=True)
        else:
            arrived = not place.thing_id and (yield from self._drive("navigate_place", place=name))
        if arrived:
            self.trouble = ""
        elif place.thing_id or not self.trouble:
            del self.robot.places[place.id]
        return arrived

    def _visit_thing(self, thing: Thing, sure: bool = False) -> Steps[bool]:
        self.ruled_out.add(name := f"O{thing.id}")
        if not (yield from self._drive("navigate_object", object=name)):
            self.out_of_reach.setdefault(name, self.robot.driven)
            return False
        if not ((yield from self._still_there(thing)) and (yield from self._close_in(thing))):
            return False
        exact = same_name(thing.label, self.goal.kind)
        if sure or (exact and not self.goal.particular):
            return True
        if not self.questions_left:
            return exact
        answer = yield from self._ask(f"Is this {self.goal.spoken}?")
        if answer is None:
            return exact
        if affirms(answer):
            yield from self._remember(object=name)
            return True
        # Someone who will not say yes or no may still point straight at it.
        pointed_at = self.hint and self.hint.length < 2.5 and self._likelihood(thing) >= 0.5
        return bool(pointed_at) and not denies(answer)

    def _still_there(self, thing: Thing) -> Steps[bool]:
        robot, name = self.robot, f"O{thing.id}"
        check = yield from robot.do("verify_object", "Make sure that it is there.", object=name)
        if check.verdict in ("present", "gone", None):
            return check.verdict == "present"
        if robot.things[thing.id].seen_at > thing.seen_at or thing.seen_at >= robot.began:
            return True  # too near to see now, but seen on the way
        yield from robot.do("step", "It is too near to see.", moves=["back"] * 3)
        check = yield from robot.do("verify_object", "Check again from here.", object=name)
        return check.verdict != "gone"

    def _close_in(self, thing: Thing) -> Steps[bool]:
        robot = self.robot

        def near() -> bool:
            return robot.things[thing.id].body.distance_from(robot.pose) <= WITHIN_REACH

        if not near():
            yield from self._drive("navigate_object", object=f"O{thing.id}")
        if not near():
            yield from robot.do("step", "It is still out of reach.", moves=["forward"])
        if not near():
            self.trouble = f"I found {self.goal.spoken}, but cannot get within a metre of it."
        return near()

    def _drive(self, tool: str, **target: str) -> Steps[bool]:
        """Drives to something known, asking for the way to be cleared if it must."""
        spoken = self.goal.spoken
        result = yield from self.robot.do(tool, f"I know where {spoken} is.", **target)
        for _ in range(DOOR_REQUESTS if self.questions_left else 0):
            if result.status != "blocked":
                break
            request = f"The way to {spoken} is blocked. Could you open the door for me, please?"
            yield from self.robot.do("ask_human", "I am blocked.", question=request)
            result = yield from self.robot.do(tool, "The way may be clear now.", **target)
        if result.status == "blocked":
            self.trouble = f"The way to {spoken} is blocked."
        return result.status == "ok"

    def _ask_the_way(self) -> Steps[bool]:
        """True if the answer is that we are there."""
        question = f"Could you tell me the way to {self.goal.spoken}?"
        if self.asked or not self._unexplored():
            question += " If a shut door is in the way, please open it."
        answer = yield from self._ask(question)
        if answer and says_arrived(answer):
            yield from self._remember()
            return True
        if answer and relevance("opened", answer):
            self.robot.looked_around = False
        return False

    def _ask(self, question: str) -> Steps[str | None]:
        robot = self.robot
        result = yield from robot.do("ask_human", "I am not sure where to go.", question=question)
        answer = result.exchange.answer if result.exchange else None
        self.asked, self.questions_left = self.asked + 1, self.questions_left - 1
        self.hint = Hint(answer, robot.pose) if answer and not affirms(answer) else None
        self.asked_at = robot.driven
        yield from self._fit_hint()
        if self.hint:
            self.ask_after, self.letdowns = robot.driven + 0.5, 0
        else:
            self.letdowns += 1
            self.ask_after = robot.driven + ASK_AGAIN_AFTER * (self.letdowns - 1)
            self.questions_left *= self.letdowns < MOST_LETDOWNS
        return answer

    def _fit_hint(self) -> Steps[None]:
        driven = self.robot.driven - self.asked_at
        if self.hint and driven < 1.4 * self.hint.length + 3:
            result = yield from self.robot.do("observe_map", "Match the directions to my map.")
            suspects = [thing.body.centre for thing in self._things(same_kind)]
            landmarks = [mark for mark in self.robot.landmarks if mark[0] != self.goal.kind]
            if result.overview and self.hint.fit(result.overview, landmarks, suspects, driven):
                return
        self.hint = None

    def _remember(self, **thing: str) -> Steps[None]:
        arguments = {"label": self.goal.name[:80], "description": "A person confirmed it.", **thing}
        yield from self.robot.do("remember_place", "Next time I need not ask.", **arguments)

    def _candidates(self) -> dict[str, Candidate]:
        return {
            name: candidate
            for name, candidate in self.robot.candidates.items()
            if all(norm(candidate.point - end) > 0.5 for end in self.dead_ends)
        }

    def _unexplored(self) -> exploring.Hop | None:
        return exploring.most_promising(self._candidates())

    def _go(self, hop: exploring.Hop, reason: str) -> Steps[bool]:
        """True if a look around is due."""
        point = self.robot.candidates[hop.candidate].point
        limit = {"at_most": hop.metres} if math.isfinite(hop.metres) else {}
        result = yield from self.robot.do(
            "navigate_candidate", reason, candidate=hop.candidate, **limit
        )
        if result.status != "ok":
            self.dead_ends.append(point)
        for name, tried_at in self.out_of_reach.items():
            if self.robot.driven - tried_at > SECOND_TRY_AFTER:  # the map may show a way by now
                self.ruled_out.discard(name)
                self.out_of_reach[name] = math.inf
        if not hop.then_look:
            yield from self._fit_hint()
        return hop.then_look

    def _settle(self) -> Steps[bool]:
        """With nobody to ask and nowhere left to look, a "dining table" will do for "table"."""
        for thing in self._things(same_kind):
            if relevance(self.goal.kind, thing.label) == 1 and not self.goal.particular:
                return (yield from self._visit_thing(thing, sure=True))
        return False
