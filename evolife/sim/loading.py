"""Loading a world from our own file or from a ProcTHOR house."""

import json
from pathlib import Path
from typing import Any

import shapely

from evolife.errors import InputError
from evolife.sim import procthor
from evolife.sim.floorplan import FloorPlan
from evolife.sim.world import Start, World
from evolife.validation import read_bytes, read_yaml, validate

ASSETS = "asset-database.json"


def load_world(path: Path) -> World:
    data = _read_json(path) if path.suffix.lower() == ".json" else read_yaml(path)
    if not isinstance(data, dict) or "metadata" not in data:
        return validate(World, data, path)
    if not (assets := path.with_name(ASSETS)).exists():
        raise InputError(f"{path} is a ProcTHOR house, and needs {ASSETS} beside it.")
    try:
        world = validate(World, procthor.convert(data, _read_json(assets)), path)
    except KeyError as error:
        raise InputError(f"{path}: the house or {ASSETS} lacks {error}.") from None
    except (AttributeError, TypeError, ValueError, shapely.errors.ShapelyError) as error:
        raise InputError(f"{path} is not a valid ProcTHOR house: {error}.") from None
    # ProcTHOR placed its agent among meshes, and their boxes are larger.
    spot = FloorPlan(world).nearest_free(world.start.pose.xy)
    return world.model_copy(update={"start": Start(at=tuple(spot), heading=world.start.heading)})


def _read_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
