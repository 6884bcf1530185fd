"""When the battery counts as low, and the way to the dock."""

from evolife.agent.planners.knowledge import Knowledge, Steps, Stepwise
from evolife.agent.results import Brief, Call, Result
from evolife.cancel import Cancel
from evolife.config import BatteryConfig
from evolife.words import same_name

RECOVERY = 0.1  # above the limit, so that a reading that wavers does not send the robot to and fro
SAG = 5.0  # seconds for which a load may pull the reading down


class Battery:
    def __init__(self, config: BatteryConfig) -> None:
        self._limit = config.low
        self._good_at: float | None = None
        self.low = self.needs_dock = False

    def read(self, charge: float, charging: bool, now: float) -> None:
        """A driver that does not measure sends NaN or 0, and some count to 100."""
        if not charge > 0:
            return
        if (charge / 100 if charge > 1.05 else charge) >= self._limit + RECOVERY * self.low:
            self.low, self._good_at = False, now
        elif self._good_at is None:  # a robot that is switched on low must not drive off
            self.low = True
        elif not self.low and now - self._good_at > SAG:
            self.low = self.needs_dock = True
        self.needs_dock &= self.low and not charging


class DockPlanner(Stepwise):
    """Drives to the saved place that the task names. It neither explores nor asks."""

    def __init__(self, brief: Brief, cancel: Cancel) -> None:
        self._name = brief.text

    def plan(self, first_look: Result) -> Steps[None]:
        robot = Knowledge(first_look, can_ask=False)
        reason = "The battery is low."
        found = yield from robot.do("recall", reason, query=self._name, store="places")
        summary, arrived = f"I know no place here named {self._name}.", False
        for place in [place for place in found.places if same_name(place.label, self._name)][:1]:
            result = yield from robot.do("navigate_place", reason, place=f"P{place.id}")
            summary, arrived = result.text[:400], result.status == "ok"
        yield Call("stop", {"summary": summary, "success": arrived}, reason)
