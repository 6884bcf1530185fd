"""Options that commands share. This module stays light, so that --help is instant."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from evolife.errors import InputError


class PlannerName(StrEnum):
    builtin = "builtin"
    llm = "llm"


class DetectorName(StrEnum):
    labels = "labels"
    owl = "owl"
    none = "none"


class Guide(StrEnum):
    off = "off"
    directions = "directions"
    full = "full"


class Who(StrEnum):
    simulated = "simulated"
    me = "me"
    nobody = "nobody"


World = Annotated[
    Path | None, Option(help="A world file or a ProcTHOR house. By default, the office.")
]
Person = Annotated[Who, Option(help="Who answers the robot's questions.")]
FURNITURE = Path("/usr/share/sweethome3d/furniture")
Detector = Annotated[
    DetectorName, Option(help="labels is the simulator's own. owl needs the vision extra.")
]
Furniture = Annotated[bool, Option(help="Draw furniture, not boxes. A real detector always does.")]
FurnitureFolder = Annotated[
    Path | None, Option(help="Draw it from the .sh3f libraries here, not from Debian's.")
]
Conditions = Annotated[
    str,
    Option(metavar="clean|field|FILE", help="field has a real robot's defects, and people about."),
]
Price = Annotated[float, Option(min=0, help="The cost of a million tokens.")]
MaxCost = Annotated[float | None, Option(help="A task's budget of money, at those prices.")]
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
Validation = Annotated[
    int, Option(min=1, max=10_000, help="Tasks on which a new library must be no worse.")
]
LearnerModel = Annotated[
    str | None, Option(help="A model to write the edits. By default, the learner that needs none.")
]
LearnerBaseUrl = Annotated[str | None, Option(help="Its OpenAI-compatible endpoint.")]
Seed = Annotated[int, Option(help="For the buildings and tasks that are drawn.")]
Jobs = Annotated[int, Option(min=1, help="Local worker processes.")]
CORES = os.cpu_count() or 1
Batch = Annotated[int, Option(min=1, max=100, help="Runs that a learner reads at once.")]
MemoryFile = Annotated[Path, Option("--memory", help="The memory file.")]
ROBOT_MEMORY = Path("~/.evolife/memory.db")
Json = Annotated[bool, Option("--json", help="Print only JSON.")]


def setting(where: str, conditions: str) -> str:
    """How a report says that it was run."""
    return f"{where}, under {Path(conditions).stem} conditions"


def planner_settings(name: PlannerName, model: str | None, url: str | None) -> dict[str, object]:
    return {"planner.name": name.value, "planner.model": model, "planner.base_url": url}


def scene_settings(
    detector: DetectorName, furniture: bool, folder: Path | None
) -> dict[str, object]:
    dressed = furniture or folder or detector == DetectorName.owl
    libraries = (folder or FURNITURE).expanduser().absolute()
    return {"detector": detector.value, "furniture": str(libraries) if dressed else ""}


def price_settings(price_in: float, price_out: float, most: float | None) -> dict[str, object]:
    if most is not None and not (price_in or price_out):
        raise InputError("--max-cost needs the model's prices: --price-in and --price-out.")
    return {"planner.price_in": price_in, "planner.price_out": price_out, "budget.cost": most}


def budget_settings(*limits: float | None) -> dict[str, object]:
    return dict(zip(("budget.decisions", "budget.metres", "budget.seconds"), limits, strict=True))
