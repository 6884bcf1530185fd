"""Options that commands share. This module stays light, so that --help is instant."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class PlannerName(StrEnum):
    builtin = "builtin"
    llm = "llm"


Out = Annotated[Path, Option(help="The folder for the report, the summary and the traces.")]
Story = Annotated[Path | None, Option(help="A story file. By default, the two-day story.")]
Planner = Annotated[PlannerName, Option(help="builtin needs no model.")]
Model = Annotated[str | None, Option(help="The model's name, for the llm planner.")]
BaseUrl = Annotated[
    str | None, Option(help="An OpenAI-compatible endpoint. The key comes from OPENAI_API_KEY.")
]
MaxDecisions = Annotated[int | None, Option(help="A task's budget of tool calls.")]
MaxMetres = Annotated[float | None, Option(help="A task's budget of distance.")]
MaxSeconds = Annotated[float | None, Option(help="A task's budget of wall-clock time.")]
MemoryFile = Annotated[Path, Option("--memory", help="The memory file.")]
ROBOT_MEMORY = Path("~/.evolife/memory.db")
Json = Annotated[bool, Option("--json", help="Print only JSON.")]


def planner_settings(name: PlannerName, model: str | None, url: str | None) -> dict[str, object]:
    return {"planner.name": name.value, "planner.model": model, "planner.base_url": url}


def budget_settings(*limits: float | None) -> dict[str, object]:
    return dict(zip(("budget.decisions", "budget.metres", "budget.seconds"), limits, strict=True))
