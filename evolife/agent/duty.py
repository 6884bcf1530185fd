"""Which tasks a robot takes, and when it goes to its dock, given its battery and the halt."""

from typing import Any

from evolife.agent.battery import Battery, DockPlanner
from evolife.agent.loop import Agent
from evolife.agent.results import Outcome
from evolife.agent.steering import Dispatcher
from evolife.agent.workspace import Services
from evolife.cancel import Cancel
from evolife.config import Config
from evolife.errors import Failure

LOW_BATTERY = "The battery is low, so the robot takes no task until it has been charged."


class Duty:
    def __init__(self, services: Services, config: Config) -> None:
        self.agent, self.docker = Agent(services, config), Agent(services, config, DockPlanner)
        self.dispatcher, self.battery = Dispatcher(self.agent), Battery(config.battery)
        self._dock = config.battery.dock.strip()
        self._halted = self._began_halted = False

    def trouble(self) -> str:
        return LOW_BATTERY * self.battery.low

    def run(self, **task: Any) -> Outcome:
        if self.battery.low:
            raise Failure("low_battery", LOW_BATTERY)
        self._began_halted = self._halted
        outcome = self.dispatcher.run(**task)
        if outcome.status in ("cancelled", "halted"):  # someone wants it to stand still
            self.battery.needs_dock = False
        return outcome

    def dock_is_due(self, charge: float, charging: bool, now: float) -> bool:
        """It stays due until `battery.needs_dock` is cleared."""
        self.battery.read(charge, charging, now)
        self.battery.needs_dock &= bool(self._dock) and not self._halted
        return self.battery.needs_dock

    def go_to_dock(self, cancel: Cancel) -> Outcome:
        return self.docker.run(self._dock, cancel=cancel)

    def halt_ends_task(self, halted: bool) -> bool:
        """Takes the latch's state. A task never outlasts a halt, so releasing it moves nothing."""
        was_halted, self._halted = self._halted, halted
        return halted or (was_halted and self._began_halted)
