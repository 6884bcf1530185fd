"""The one typed configuration. ROS parameters and command options are views of it."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field

from evolife.validation import Strict, validate


class RobotConfig(Strict):
    radius: float = Field(default=0.18, gt=0, le=2, description="Footprint radius, in metres.")
    height: float = Field(default=1.2, gt=0, description="Anything lower is an obstacle.")
    map_frame: str = Field(default="map", description="The frame of SLAM or AMCL.")
    odom_frame: str = Field(default="odom", description="The frame that never jumps.")
    base_frame: str = Field(default="base_link", description="The robot's own frame.")


class BudgetConfig(Strict):
    decisions: int = Field(default=150, gt=0, description="Tool calls a task.")
    metres: float = Field(default=300.0, gt=0, description="Distance driven a task.")
    seconds: float = Field(default=1800.0, gt=0, description="Wall-clock time a task.")


class PlannerConfig(Strict):
    name: Literal["builtin", "llm"] = Field(default="builtin", description="builtin or llm.")
    model: str = Field(default="", description="The model's name at the endpoint.")
    base_url: str = Field(default="", description="An OpenAI-compatible endpoint.")
    timeout: float = Field(default=120.0, gt=0, description="Seconds to wait for one reply.")
    price_in: float = Field(default=0.0, ge=0, description="The cost of a million prompt tokens.")
    price_out: float = Field(default=0.0, ge=0, description="The cost of a million reply tokens.")


class Config(Strict):
    robot: RobotConfig = RobotConfig()
    budget: BudgetConfig = BudgetConfig()
    planner: PlannerConfig = PlannerConfig()
    detector: Literal["none", "labels"] = Field(
        default="none", description="none, or labels for the simulator's own."
    )
    ask_people: bool = Field(default=True, description="Whether there is anyone to ask.")
    answer_timeout: float = Field(default=60.0, gt=0, description="Seconds to wait for a person.")
    memory: str = Field(default="~/.evolife/memory.db", description="The memory file.")
    site: str = Field(default="", description="With AMCL: the site whose map it runs on.")
    picture_megabytes: float = Field(
        default=500.0, ge=0, description="The most that pictures take of the memory file."
    )
    locked_door_hours: float = Field(
        default=48.0, ge=0, description="How long routes avoid a door that would not open."
    )
    meaning_model: str = Field(
        default="Xenova/all-MiniLM-L6-v2",
        description="Finds synonyms, with the meaning extra. A hub name, a folder, or empty.",
    )
    traces: str = Field(default="~/.evolife/traces", description="The folder for task traces.")


def settings(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each setting's dotted name, value and description."""
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        if isinstance(value, BaseModel):
            yield from settings(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value, field.description or ""


def configure(values: Mapping[str, Any]) -> Config:
    """The defaults, with `values` set by dotted name. A value of None leaves the default."""
    nested: dict[str, Any] = {}
    for name, value in values.items():
        if value is not None:
            section, _, key = name.rpartition(".")
            (nested.setdefault(section, {}) if section else nested)[key] = value
    return validate(Config, nested, "Bad setting")
