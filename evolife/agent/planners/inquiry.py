"""The questions about one goal: when to ask, and the directions that the last answer gave."""

import math
from collections.abc import Callable

from evolife.agent.planners.directions import affirms
from evolife.agent.planners.hint import Hint
from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.memory.records import Thing

MOST_QUESTIONS = 8
MOST_LETDOWNS = 3  # questions in a row that bring silence, or no directions
ASK_AGAIN_AFTER = 4.0  # metres
SETBACK = 4.0


class Inquiry:
    def __init__(self, robot: Knowledge, suspects: Callable[[], list[Thing]]) -> None:
        """`suspects` gives the things that may be the goal."""
        self._robot, self._suspects = robot, suspects
        self.hint: Hint | None = None
        self.asked = self._letdowns = 0
        self.was_directed = False
        self._least_left = math.inf
        self.due_at = self._asked_at = robot.driven  # metres on the robot's odometer

    @property
    def open(self) -> bool:
        worthwhile = self.asked < MOST_QUESTIONS and self._letdowns < MOST_LETDOWNS
        return self._robot.can_ask and worthwhile

    def likelihood(self, thing: Thing) -> float:
        """That the directions lead to it."""
        return self.hint.share_near(thing.body.centre) if self.hint else 0.0

    def ask(self, question: str, **way_to: str) -> Steps[str]:
        """The answer, which is empty if none came."""
        robot = self._robot
        reason = "I am not sure where to go."
        result = yield from robot.do("ask_human", reason, question=question, **way_to)
        answer = result.exchange.answer if result.exchange else ""
        self.asked, self._asked_at, self._least_left = self.asked + 1, robot.driven, math.inf
        self.hint = (
            Hint(answer, result.heard_at or robot.pose) if answer and not affirms(answer) else None
        )
        yield from self.refit()
        self._letdowns = 0 if self.hint else self._letdowns + 1
        self.was_directed |= self.hint is not None
        self.due_at = (
            robot.driven + ASK_AGAIN_AFTER * max(self._letdowns - 1, 0) + 0.5 * bool(self.hint)
        )
        return answer

    def refit(self) -> Steps[None]:
        """Matches the directions to the map as it is now, and drops them once they are spent."""
        robot, driven = self._robot, self._robot.driven - self._asked_at
        if self.hint and driven < 1.4 * self.hint.length + 3:
            result = yield from robot.do("observe_map", "Match the directions to my map.")
            suspects = self._suspects()
            kinds = {thing.label for thing in suspects}
            landmarks = [mark for mark in robot.landmarks if mark[0] not in kinds]
            spots = [thing.body.centre for thing in suspects]
            if result.overview and self.hint.fit(result.overview, landmarks, spots, driven):
                left = float(self.hint.to_go(robot.pose.xy))
                self._least_left = min(self._least_left, left)
                # If the goal now seems much further, we have misread them: better to ask again.
                if left < self._least_left + SETBACK or not self.open:
                    return
        self.hint = None
