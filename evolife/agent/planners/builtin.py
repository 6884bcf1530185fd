"""The planner that needs no model. It makes the same calls, and sees the same results."""

from collections.abc import Callable, Generator
from typing import Any, TypeAlias, TypeVar

from evolife.agent.planners.directions import Hint, affirms, says_arrived
from evolife.agent.results import Call, Result
from evolife.cancel import Cancel
from evolife.geometry import Array, Pose, norm
from evolife.memory.records import Place, Thing
from evolife.waypoints.candidates import Candidate
from evolife.words import goals, relevance, same_kind, same_name, without_owner

T = TypeVar("T")
Steps: TypeAlias = Generator[Call, Result, T]

MOST_QUESTIONS = 8
RECOGNITION_PATIENCE = 15.0  # metres explored to recognise the building, before asking instead
WITHIN_REACH = 1.0
HINT_PULL = 1.5
UNSEEN_PULL = 0.3  # metres of driving that a square metre of unseen floor is worth
DOOR_REQUESTS = 2


class BuiltinPlanner:
    def __init__(self, task: str) -> None:
        self._task = task
        self._steps: Steps[None] | None = None

    def decide(self, result: Result, cancel: Cancel) -> Call:
        if self._steps is None:
            self._steps = _stages(self._task, result)
            return next(self._steps)
        return self._steps.send(result)


def _stages(task: str, first_look: Result) -> Steps[None]:
    stages, robot = goals(task), Robot(first_look)
    if not stages:
        yield Call("stop", {"summary": "I cannot tell where you want me to go.", "success": False})
    for number, goal in enumerate(stages, 1):
        search = Search(goal, robot)
        if not (yield from search.run()):
            summary = search.trouble or f"I could not find {search.spoken}."
            yield Call("stop", {"summary": summary, "success": False}, "Nothing is left to try.")
        arguments = {"summary": f"I am at {search.spoken}.", "more_stages": number < len(stages)}
        yield Call("stop", arguments, "I have arrived.")


class Robot:
    """Makes calls, and keeps what their results have said."""

    def __init__(self, first_look: Result) -> None:
        self.pose = Pose()
        self.driven = 0.0
        self.recognised = False
        self.looked_around = False
        self.candidates: dict[str, Candidate] = {}
        self.places: dict[int, Place] = {}
        self.things: dict[int, Thing] = {}
        self._learn(first_look)

    def do(self, tool: str, reason: str, **arguments: Any) -> Steps[Result]:
        result = yield Call(tool, arguments, reason)
        self._learn(result)
        return result

    def _learn(self, result: Result) -> None:
        if result.pose is not None:
            moved = self.pose.distance_to(result.pose.xy)
            self.pose, self.driven = result.pose, self.driven + moved
            self.looked_around &= moved < 0.3
        if result.candidates is not None:
            self.candidates = result.candidates
        if result.recognised not in (None, self.recognised):
            self.recognised, self.places, self.things = not self.recognised, {}, {}
        self.places.update({place.id: place for place in result.places})
        self.things.update({thing.id: thing for thing in result.things})


class Search:
    """Finding one goal: from memory if possible, else by asking the way, else by exploring."""

    def __init__(self, goal: str, robot: Robot) -> None:
        self.goal, self.kind, self.robot = goal, without_owner(goal), robot
        self.personal = self.kind != goal  # "my mug" is one mug of several
        numbered = any(character.isdigit() for character in goal)
        self.spoken = goal if numbered else f"{'your' if self.personal else 'the'} {self.kind}"
        self.trouble = ""
        self.hint: Hint | None = None
        self.ask_after = robot.driven  # metres on the robot's odometer
        self.questions_left = MOST_QUESTIONS
        self.ruled_out: set[str] = set()
        self.dead_ends: list[Array] = []

    def run(self) -> Steps[bool]:
        robot, recalled_when = self.robot, None
        while True:
            if recalled_when != robot.recognised:
                yield from self._recall()
                recalled_when = robot.recognised
            elif place := self._known_place():
                if (yield from self._visit_place(place)):
                    return True
            elif thing := self._known_thing():
                if (yield from self._visit_thing(thing, sure=self._is_sure_of(thing))):
                    return True
            elif not robot.looked_around:
                yield from robot.do("observe", f"Look for {self.spoken}.", views="around")
                robot.looked_around = True
            elif self.questions_left and (self._should_ask() or not self._best_candidate()):
                if (yield from self._ask_the_way()):
                    return True
            elif candidate := self._best_candidate():
                yield from self._explore(candidate)
            else:
                return (yield from self._settle())

    def _recall(self) -> Steps[None]:
        reason = f"I may have seen {self.spoken} before."
        result = yield from self.robot.do("recall", reason, query=self.goal[:200])
        self.ask_after = self.robot.driven + RECOGNITION_PATIENCE * result.elsewhere

    def _known_place(self) -> Place | None:
        places = [
            place
            for place in self.robot.places.values()
            if same_name(place.label, self.goal) and f"P{place.id}" not in self.ruled_out
        ]
        return min(places, key=lambda p: self.robot.pose.distance_to(p.pose.xy), default=None)

    def _known_thing(self) -> Thing | None:
        """The nearest that fits. A doubtful one must also lie where a person pointed."""
        things = self._things(same_name)
        if self.questions_left and (self.personal or not things):
            things = [thing for thing in self._things(same_kind) if self._pointed_at(thing)]
        return min(things, key=lambda t: t.body.distance_from(self.robot.pose), default=None)

    def _things(self, matches: Callable[[str, str], bool]) -> list[Thing]:
        things = self.robot.things.values()
        return [
            t for t in things if matches(t.label, self.kind) and f"O{t.id}" not in self.ruled_out
        ]

    def _pointed_at(self, thing: Thing) -> bool:
        if self.hint is None:
            return False
        return thing.body.distance_from(Pose.at(self.hint.line[-1])) < 1.5 + 0.2 * self.hint.length

    def _is_sure_of(self, thing: Thing) -> bool:
        return not self.personal and same_name(thing.label, self.kind)

    def _visit_place(self, place: Place) -> Steps[bool]:
        self.ruled_out.add(name := f"P{place.id}")
        if not place.thing_id:
            return (yield from self._drive("navigate_place", place=name))
        if place.thing_id not in self.robot.things:
            return False
        return (yield from self._visit_thing(self.robot.things[place.thing_id], sure=True))

    def _visit_thing(self, thing: Thing, sure: bool) -> Steps[bool]:
        self.ruled_out.add(name := f"O{thing.id}")
        if not (yield from self._drive("navigate_object", object=name)):
            return False
        if not (yield from self._still_there(thing)):
            return False
        if self.robot.things[thing.id].body.distance_from(self.robot.pose) > WITHIN_REACH:
            yield from self._drive("navigate_object", object=name)
            if self.robot.things[thing.id].body.distance_from(self.robot.pose) > WITHIN_REACH:
                self.trouble = f"I found {self.spoken}, but cannot get within a metre of it."
                return False
        if sure:
            return True
        answer = yield from self._ask(f"Is this {self.spoken}?")
        if answer and (affirms(answer) or says_arrived(answer)):
            yield from self._remember(object=name)
            return True
        return not answer and same_name(thing.label, self.kind)

    def _still_there(self, thing: Thing) -> Steps[bool]:
        robot, name = self.robot, f"O{thing.id}"
        check = yield from robot.do("verify_object", "Make sure that it is there.", object=name)
        if check.verdict in ("present", "gone"):
            return check.verdict == "present"
        if robot.things[thing.id].seen_at > thing.seen_at:  # seen on the way here
            return True
        yield from robot.do("step", "It is too near to see.", moves=["back"] * 3)
        check = yield from robot.do("verify_object", "Check again from here.", object=name)
        return check.verdict == "present"

    def _drive(self, tool: str, **target: str) -> Steps[bool]:
        """Drives to something known, asking for the way to be cleared if it must."""
        result = yield from self.robot.do(tool, f"I know where {self.spoken} is.", **target)
        for _ in range(DOOR_REQUESTS):
            if result.status != "blocked":
                break
            self.trouble = f"The way to {self.spoken} is blocked."
            request = (
                f"The way to {self.spoken} is blocked. Could you open the door for me, please?"
            )
            if not (
                yield from self.robot.do("ask_human", "I am blocked.", question=request)
            ).exchange:
                break
            result = yield from self.robot.do(tool, "The way may be clear now.", **target)
        return result.status == "ok"

    def _should_ask(self) -> bool:
        at_end = self.hint is not None and self.hint.remaining(self.robot.pose.xy) < 1.0
        return at_end or self.robot.driven >= self.ask_after

    def _ask_the_way(self) -> Steps[bool]:
        """True if the answer is that we are there."""
        question = f"Could you tell me the way to {self.spoken}?"
        if self.questions_left < MOST_QUESTIONS or not self._best_candidate():
            question += " If a shut door is in the way, please open it."
            self.robot.looked_around = False
        answer = yield from self._ask(question)
        if not answer:
            return False
        if says_arrived(answer):
            yield from self._remember()
            return True
        if self.hint is None:
            yield from self._follow_landmark(answer)
        return False

    def _ask(self, question: str) -> Steps[str | None]:
        robot = self.robot
        result = yield from robot.do("ask_human", "I am not sure where to go.", question=question)
        if result.exchange is None:
            self.questions_left = 0
            return None
        self.questions_left -= 1
        self.hint = Hint.heard(result.exchange.answer, robot.pose)
        self.ask_after = robot.driven + (1.2 * self.hint.length + 3 if self.hint else 15)
        return result.exchange.answer

    def _follow_landmark(self, answer: str) -> Steps[None]:
        """An answer with no directions may still name a place or a thing that we know."""
        found = yield from self.robot.do(
            "recall", "The answer may name a landmark.", query=answer[:200]
        )
        spots = [(place.label, place.pose.xy) for place in found.places]
        spots += [(thing.label, thing.body.spot[:2]) for thing in found.things]
        for label, spot in spots:
            if relevance(label, answer) == 1 and not same_name(label, self.kind):
                self.hint = Hint(spot[None])
                return

    def _remember(self, **thing: str) -> Steps[None]:
        arguments = {"label": self.goal[:80], "description": "A person confirmed it.", **thing}
        yield from self.robot.do("remember_place", "Next time I need not ask.", **arguments)

    def _best_candidate(self) -> str | None:
        def cost(candidate: Candidate) -> float:
            if self.hint is None:
                return candidate.distance - UNSEEN_PULL * min(candidate.unseen, 12)
            return candidate.distance + HINT_PULL * self.hint.remaining(candidate.point)

        def worthwhile(candidate: Candidate) -> bool:
            if any(norm(candidate.point - end) < 0.5 for end in self.dead_ends):
                return False
            if self.hint is None or candidate.unseen:
                return bool(candidate.unseen)
            gain = self.hint.remaining(self.robot.pose.xy) - self.hint.remaining(candidate.point)
            return gain > 0.7 * candidate.distance

        costs = {name: cost(one) for name, one in self.robot.candidates.items() if worthwhile(one)}
        return min(costs, key=costs.__getitem__, default=None)

    def _explore(self, name: str) -> Steps[None]:
        point = self.robot.candidates[name].point
        reason = "It lies the way that I was told." if self.hint else "I have not looked there."
        result = yield from self.robot.do("navigate_candidate", reason, candidate=name)
        if result.status != "ok":
            self.dead_ends.append(point)

    def _settle(self) -> Steps[bool]:
        """With nobody to ask and nowhere left to look, a "dining table" will do for "table"."""
        for thing in self._things(same_kind):
            if relevance(self.kind, thing.label) == 1 and not self.personal:
                return (yield from self._visit_thing(thing, sure=True))
        return False
