"""Maps in Nav2's format: a YAML file and an image."""

import math
import os
import warnings
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import numpy as np
import yaml
from PIL import Image
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from evolife.errors import InputError
from evolife.geometry import Array, Pose
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from evolife.validation import read_yaml, validate

MOST_CELLS = 50_000_000
LONGEST_SIDE = 32_000  # OpenCV warps nothing longer
SAVED_FREE, SAVED_UNKNOWN, SAVED_OCCUPIED = 254, 205, 0
SIGNATURE = "# Exported by EvoLife. The next export to this name replaces it and its image.\n"

Metres = Annotated[float, Field(ge=-1e8, le=1e8)]  # room for any UTM coordinate
Share = Annotated[float, Field(ge=0, le=1)]
# Some map savers write the yaw of an unset orientation as nan or -nan.
Yaw = Annotated[float, BeforeValidator(lambda yaw: "0" if "nan" in str(yaw).lower() else yaw)]
Mode = Annotated[Literal["trinary", "scale", "raw"], BeforeValidator(lambda m: str(m).lower())]


class MapFile(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    image: str = Field(min_length=1)
    mode: Mode = "trinary"
    resolution: float = Field(ge=1e-4, le=100)
    origin: tuple[Metres, Metres, Yaw]
    negate: bool = False
    occupied_thresh: Share
    free_thresh: Share

    def kinds(self, grey: Array) -> Array:
        """What each grey level, from 0 to 255, stands for."""
        occupancy = grey / (100 if self.mode == "raw" else 255)
        occupancy = occupancy if self.negate or self.mode == "raw" else 1 - occupancy
        kinds = np.full(grey.shape, UNKNOWN, np.int8)
        kinds[occupancy < self.free_thresh] = FREE
        kinds[(occupancy > self.occupied_thresh) & (occupancy <= 1)] = OCCUPIED
        if self.mode == "trinary" and not self.negate:  # whatever a careless free_thresh says
            kinds[grey == SAVED_UNKNOWN] = UNKNOWN
        return kinds


def read_map(path: Path) -> Grid:
    file = validate(MapFile, read_yaml(path), path)
    found = path.parent / file.image
    try:
        # Map savers write absolute paths, which die when the map is copied to another computer.
        if not os.path.isfile(found):  # noqa: PTH113 (Path.is_file raises in another user's home)
            found = path.parent / PureWindowsPath(file.image).name
        quiet = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with quiet, Image.open(found) as image:
            if math.prod(image.size) > MOST_CELLS or max(image.size) > LONGEST_SIDE:
                raise Image.DecompressionBombError
            cells = _cells_of(image, file)
    except Image.DecompressionBombError:
        limit = f"{MOST_CELLS:,} cells, or {LONGEST_SIDE:,} on a side"
        raise InputError(f"{found} is over the limit of {limit}.") from None
    except FileNotFoundError:
        raise InputError(f"{path} names the image {file.image}, which is missing.") from None
    except (OSError, SyntaxError, ValueError):  # Pillow calls a broken PNG a SyntaxError
        raise InputError(f"{found} is not an image that can be read.") from None
    return Grid(np.ascontiguousarray(cells[::-1]), file.resolution, Pose(*file.origin))


def _cells_of(image: Image.Image, file: MapFile) -> Array:
    """Through a table of grey levels, so that no pixel becomes a float."""
    if image.mode.startswith("I"):  # 16 bits, which convert() would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode == "L" and not image.has_transparency_data:
        return file.kinds(np.arange(256))[np.asarray(image)]
    image = image if image.mode == "RGBA" else image.convert("RGBA")
    total = np.zeros(image.size[::-1], np.uint16)
    for band in "RGB":
        total += np.asarray(image.getchannel(band))
    cells = file.kinds(np.arange(3 * 255 + 1) / 3)[total]
    cells[np.asarray(image.getchannel("A")) < 255] = UNKNOWN
    return cells


def write_map(grid: Grid, path: Path) -> None:
    """Writes `path`, and beside it a PGM image of the same name."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"{path} must end in .yaml or .yml. The image is written beside it.")
    grid, picture = _upright(grid), path.with_suffix(".pgm")
    grey = np.full(grid.cells.shape, SAVED_UNKNOWN, np.uint8)
    grey[grid.cells == FREE] = SAVED_FREE
    grey[grid.cells == OCCUPIED] = SAVED_OCCUPIED
    keys = {
        "image": picture.name,
        "mode": "trinary",
        "resolution": float(grid.resolution),
        "origin": [round(float(grid.origin.x), 9), round(float(grid.origin.y), 9), 0.0],
        "negate": 0,  # ROS 1 reads no `false`
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,
    }
    text = SIGNATURE + yaml.safe_dump(
        keys, sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    try:
        if folder := next((target for target in (path, picture) if target.is_dir()), None):
            raise InputError(f"Cannot write {folder}: it is a folder.")
        theirs = [target for target in (path, picture) if target.exists() and target.stat().st_size]
        if theirs and not (path.exists() and path.read_bytes().startswith(SIGNATURE.encode())):
            raise InputError(f"{theirs[0]} is not an earlier export, and was left as it is.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as drafts:  # so that a full disk spoils nothing
            Image.fromarray(grey[::-1]).save(Path(drafts, picture.name), "PPM")
            Path(drafts, path.name).write_text(text, "utf-8")
            for target in picture, path:
                Path(drafts, target.name).replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def _upright(grid: Grid) -> Grid:
    """With a yaw of 0, because most of Nav2 ignores any other."""
    if not grid.origin.yaw:
        return grid
    # A turned map needs a larger image, which must still be one that can be read back.
    size = np.ptp(grid.corners, axis=0)
    finest = 1.01 * max(math.sqrt(size.prod() / MOST_CELLS), size.max() / LONGEST_SIDE)
    layout = Grid.around(grid.corners, resolution=max(grid.resolution, finest))
    cells = grid.onto(layout)
    for top in range(0, len(grid.cells), 256):  # resampling alone leaves holes in thin walls
        rows, columns = np.nonzero(grid.cells[top : top + 256] == OCCUPIED)
        cells[layout.index(grid.centres(top + rows, columns))] = OCCUPIED
    return layout.holding(cells)
