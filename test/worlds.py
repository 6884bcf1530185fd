"""Small worlds for tests, and the public data where it is present."""

from pathlib import Path

import pytest
import yaml

from evolife.sim.world import World

ROOT = Path(__file__).parents[1]
FURNITURE = "/usr/share/sweethome3d/furniture"
FLAT = """
start: {at: [1.5, 2], heading: 0}
rooms:
  - {name: Hall, box: [0, 0, 13, 7]}
  - {name: Study, sign: Study, box: [0, 0, 5, 4.6], doors: [{at: [3.6, 4.6]}]}
  - {name: Room 12, sign: Room 12, box: [5, 0, 9.5, 4.6], doors: [{at: [7.8, 4.6]}]}
objects:
  - {kind: cabinet, at: [4.6, 2], size: [0.6, 1.2, 1.3]}
  - {kind: desk, at: [1.2, 0.5], size: [1.6, 0.8, 0.75]}
  - {kind: laptop, at: [1.2, 0.6], size: [0.35, 0.25, 0.2], base: 0.75}
  - {kind: bed, at: [6.2, 1.2], size: [2, 1.6, 0.55]}
  - {kind: plant, at: [12.4, 0.6], size: [0.5, 0.5, 1.2]}
  - {kind: bench, at: [1, 6.7], size: [1.4, 0.4, 0.45]}
"""


def flat(start=None, **objects):
    """The flat, with any objects that are named by kind changed as given, or removed by None."""
    data = yaml.safe_load(FLAT)
    if start:
        data["start"] = {"at": start[:2], "heading": start[2]}
    changes = [(thing, objects.get(thing["kind"], {})) for thing in data["objects"]]
    data["objects"] = [thing | change for thing, change in changes if change is not None]
    return World.model_validate(data)


def world_of(text):
    return World.model_validate(yaml.safe_load(text))


def shared(path):
    file = ROOT.parent / "shared" / "data" / path
    if not file.exists():
        pytest.skip(f"the public test data has no {path}")
    return file


def furniture():
    if not Path(FURNITURE).exists():
        pytest.skip("sweethome3d-furniture is not installed")
    return FURNITURE


class Says:
    """A person with one answer for everything. None is silence."""

    def __init__(self, answer):
        self.answer = answer

    def ask(self, question, timeout):
        return self.answer
