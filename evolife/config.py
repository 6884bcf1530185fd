"""The one typed configuration. ROS parameters and command options are views of it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from evolife.errors import InputError
from evolife.validation import Strict, read_yaml, validate


class RobotConfig(Strict):
    radius: float = Field(default=0.18, gt=0, le=2, description="Footprint radius, in metres.")
    height: float = Field(default=1.2, gt=0, description="Anything lower is an obstacle.")
    map_frame: str = Field(default="map", description="The frame of SLAM or AMCL.")
    odom_frame: str = Field(default="odom", description="The frame that never jumps.")
    base_frame: str = Field(default="base_link", description="The robot's own frame.")


class BudgetConfig(Strict):
    decisions: int = Field(
        default=150, gt=0, description="Tool calls a task, those inside skills included."
    )
    metres: float = Field(default=300.0, gt=0, description="Distance driven a task.")
    seconds: float = Field(default=1800.0, gt=0, description="Wall-clock time a task.")
    tokens: int = Field(default=1_000_000, gt=0, le=2**31, description="A model's tokens a task.")
    cost: float = Field(default=2.0, gt=0, description="Money a task, at the planner's prices.")


class PlannerConfig(Strict):
    name: Literal["builtin", "llm"] = Field(default="builtin", description="builtin or llm.")
    model: str = Field(default="", description="The model's name at the endpoint.")
    base_url: str = Field(default="", description="An OpenAI-compatible endpoint.")
    timeout: float = Field(default=120.0, gt=0, description="Seconds to wait for one reply.")
    price_in: float = Field(default=0.0, ge=0, description="The cost of a million prompt tokens.")
    price_out: float = Field(default=0.0, ge=0, description="The cost of a million reply tokens.")
    replies: Literal["auto", "tools", "json"] = Field(
        default="auto", description="tools or json, or auto to probe the server."
    )
    pictures: int = Field(default=4, ge=0, le=4, description="The most in a request. 0 sends none.")
    reply_tokens: int = Field(default=4096, ge=16, description="The longest reply, with thinking.")


class VisionConfig(Strict):
    detector: str = Field(default="google/owlvit-base-patch32", description="An OWL-ViT model.")
    embedder: str = Field(default="google/siglip-base-patch16-224", description="A SigLIP model.")


class SpeechConfig(Strict):
    enabled: bool = Field(default=False, description="Speak questions, and listen.")
    name: str = Field(
        default="robot", description="A spoken task starts with it. Empty takes none."
    )
    voice: str = Field(default="en_US-ljspeech-medium", description="A Piper voice, or its file.")
    recogniser: str = Field(default="openai/whisper-base", description="A Whisper model.")
    language: str = Field(default="en", description="What people speak.")
    microphone: str = Field(default="", description="Part of its name. Empty for the default.")
    speaker: str = Field(default="", description="The same.")


class ConsoleConfig(Strict):
    host: str = Field(default="127.0.0.1", min_length=1, description="The address to listen on.")
    port: int = Field(default=8642, ge=0, le=65535, description="0 takes any that is free.")
    names: str = Field(
        default="", description="More host names that browsers may use, with commas."
    )
    links: str = Field(default="~/.evolife/consoles", description="The folder that keeps its link.")


class TopicsConfig(Strict):
    color: str = Field(
        default="camera/color/image_raw", min_length=1, description="Raw, or ending in /compressed."
    )
    camera_info: str = Field(
        default="camera/color/camera_info", min_length=1, description="Of the colour camera."
    )
    depth: str = Field(
        default="camera/depth/image_raw",
        min_length=1,
        description="Raw, or ending in /compressedDepth.",
    )
    depth_info: str = Field(default="", description="Only if depth is not aligned with colour.")
    scan: str = Field(default="scan", description="Empty if there is no lidar.")
    map: str = Field(default="map", min_length=1, description="From SLAM or the map server.")
    battery: str = Field(default="battery_state", description="Empty to ignore the battery.")
    keep_out: str = Field(
        default="keepout_filter_mask", description="Your own mask, if no filter info names it."
    )


class BatteryConfig(Strict):
    low: float = Field(default=0.15, ge=0, le=0.8, description="The share of charge that is low.")
    dock: str = Field(default="dock", max_length=80, description="The place to go to then.")


class Config(Strict):
    robot: RobotConfig = RobotConfig()
    topics: TopicsConfig = TopicsConfig()
    battery: BatteryConfig = BatteryConfig()
    sensor_timeout: float = Field(
        default=1.5, gt=0, description="Seconds of silence from a sensor or TF that end a move."
    )
    node_timeout: float = Field(
        default=1.0,
        ge=0.5,
        description="Seconds of silence from planner or motion that end a move.",
    )
    lost_beyond: float = Field(
        default=1.5, gt=0, description="Metres of AMCL's standard deviation that end a move."
    )
    budget: BudgetConfig = BudgetConfig()
    planner: PlannerConfig = PlannerConfig()
    detector: Literal["none", "labels", "owl"] = Field(
        default="none", description="none, owl, or labels for the simulator's own."
    )
    vision: VisionConfig = VisionConfig()
    speech: SpeechConfig = SpeechConfig()
    console: ConsoleConfig = ConsoleConfig()
    tools: str = Field(default="", description="A Python file with a list TOOLS of your own.")
    furniture: str = Field(default="", description="In simulation: a folder of .sh3f libraries.")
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
    trace_megabytes: float = Field(
        default=2000.0, ge=0, description="The most that traces take. The oldest pictures go first."
    )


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


def read_parameters(file: Path | None, overrides: Mapping[str, Any]) -> Config:
    """From a ROS parameter file. Its sections for all nodes and for single ones count alike."""
    values: dict[str, Any] = {}

    def collect(tree: dict, prefix: str | None) -> None:
        for key, value in tree.items():
            if isinstance(value, dict):
                inner = None if prefix is None else f"{prefix}{key}."
                collect(value, "" if key == "ros__parameters" else inner)
            elif prefix is None:
                raise InputError(f"{file}: {key} must lie under ros__parameters.")
            elif key != "use_sim_time":
                values[prefix + key] = value

    collect(read_yaml(file) if file else {}, None)
    return configure(values | {key: one for key, one in overrides.items() if one is not None})
