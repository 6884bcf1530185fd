"""What a task has used of its budget. Only the configuration sets that."""

from evolife.agent.results import Usage
from evolife.config import BudgetConfig
from evolife.errors import Failure

RUNNING_LOW = 0.2


class Spending:
    def __init__(self, budget: BudgetConfig) -> None:
        self._budget, self._last = budget, Usage()
        self.decisions, self.calls, self.tokens, self.cost = 0, 0, 0, 0.0

    def add(self, usage: Usage) -> None:
        self._last, self.decisions = usage, self.decisions + 1
        self.tokens, self.cost = self.tokens + usage.tokens, self.cost + usage.cost

    def take_call(self) -> int:
        """Its number."""
        self._check_calls()
        self.calls += 1
        return self.calls

    def check(self) -> None:
        """Fails if one more decision like the last would go over."""
        budget = self._budget
        self._check_calls()
        if self.tokens + self._last.tokens > budget.tokens:
            used = f"{self.tokens} of its {budget.tokens} tokens"
            raise Failure("out_of_tokens", f"The task used {used}.")
        if self.cost + self._last.cost > budget.cost:
            raise Failure("out_of_money", f"The task spent {self.cost:.3g} of its {budget.cost:g}.")

    def warning(self, driven: float) -> str:
        budget, last = self._budget, self._last
        decisions, metres = budget.decisions - self.calls, budget.metres - driven
        if last.tokens:
            decisions = min(decisions, (budget.tokens - self.tokens) // last.tokens)
        if last.cost:
            decisions = min(decisions, int((budget.cost - self.cost) / last.cost))
        if decisions > RUNNING_LOW * budget.decisions and metres > RUNNING_LOW * budget.metres:
            return ""
        return f"Left for this task: {decisions} calls and {metres:.0f} m.\n"

    def _check_calls(self) -> None:
        if self.calls >= self._budget.decisions:
            raise Failure("out_of_decisions", f"The task used its {self.calls} tool calls.")
