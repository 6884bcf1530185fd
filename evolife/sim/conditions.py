"""The defects of a real robot and a real building, which a simulated one can be given."""

from pathlib import Path

from pydantic import Field

from evolife.errors import InputError
from evolife.validation import Strict, read_yaml, validate


class Conditions(Strict):
    """A conditions file. docs/worlds.md says what each key means."""

    pose_metres: float = Field(default=0, ge=0, le=1)
    pose_degrees: float = Field(default=0, ge=0, le=30)
    depth_noise: float = Field(default=0, ge=0, le=0.5)
    depth_holes: float = Field(default=0, ge=0, le=1)
    flying_pixels: float = Field(default=0, ge=0, le=1)
    glossy_floor: float = Field(default=0, ge=0, le=1)
    pitch_degrees: float = Field(default=0, ge=-30, le=30)
    roll_degrees: float = Field(default=0, ge=-30, le=30)
    base_height: float = Field(default=0, ge=-1, le=1)
    lag_seconds: float = Field(default=0, ge=0, le=1)
    missed_labels: float = Field(default=0, ge=0, le=1)
    wrong_labels: float = Field(default=0, ge=0, le=1)
    walkers: int = Field(default=0, ge=0, le=50)
    standing_seconds: float = Field(default=0, ge=0)
    sill_height: float = Field(default=0, ge=0, le=0.1)


CLEAN = Conditions()
FIELD = Conditions(
    pose_metres=0.05,
    pose_degrees=2,
    depth_noise=0.02,
    depth_holes=0.1,
    flying_pixels=0.3,
    pitch_degrees=1,
    lag_seconds=0.08,
    missed_labels=0.3,
    wrong_labels=0.1,
    walkers=2,
    standing_seconds=20,
    sill_height=0.02,
)
NAMED = {"clean": CLEAN, "field": FIELD}


def load_conditions(name: str) -> Conditions:
    """By name, or else from a file."""
    if name in NAMED:
        return NAMED[name]
    if not (path := Path(name).expanduser()).exists():
        raise InputError(f"The conditions must be clean, field or a file. There is no file {name}.")
    return validate(Conditions, read_yaml(path), path)
