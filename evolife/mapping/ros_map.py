"""Reading a map that was saved in Nav2's format: a YAML file and an image."""

import math
from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import numpy as np
from PIL import Image, UnidentifiedImageError
from pydantic import AllowInfNan, BaseModel, BeforeValidator, Field

from evolife.errors import InputError
from evolife.geometry import Pose
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from evolife.validation import read_yaml, validate

MOST_CELLS = 50_000_000
SAVED_UNKNOWN = 205
Finite = Annotated[float, AllowInfNan(False)]
Yaw = Annotated[float, BeforeValidator(lambda yaw: "0" if "nan" in str(yaw).lower() else yaw)]


class MapFile(BaseModel):
    image: str
    resolution: Finite = Field(gt=0)
    origin: tuple[Finite, Finite, Yaw]
    negate: bool = False
    occupied_thresh: Finite = 0.65
    free_thresh: Finite = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_map(path: Path) -> Grid:
    file = validate(MapFile, read_yaml(path), path)
    named = path.parent / file.image
    # Map savers write absolute paths, which die when the map is copied to another computer.
    found = named if named.exists() else path.parent / PureWindowsPath(file.image).name
    try:
        with Image.open(found) as image:
            if math.prod(image.size) > MOST_CELLS:
                raise Image.DecompressionBombError
            deep = image.mode.startswith("I")  # 16 bits, which convert() would clip
            plain = Image.fromarray((np.asarray(image) // 257).astype(np.uint8)) if deep else image
            pixels = np.asarray(plain.convert("RGBA"))[::-1]
    except Image.DecompressionBombError:
        raise InputError(f"{found} is over the limit of {MOST_CELLS:,} cells.") from None
    except FileNotFoundError:
        raise InputError(f"{path} names the image {file.image}, which is missing.") from None
    except (UnidentifiedImageError, OSError, ValueError):
        raise InputError(f"{found} is not an image that can be read.") from None

    grey = pixels[..., :3].mean(axis=-1, dtype=np.float32)
    occupancy = grey / (100 if file.mode == "raw" else 255)
    occupancy = occupancy if file.negate or file.mode == "raw" else 1 - occupancy
    cells = np.full(grey.shape, UNKNOWN, np.int8)
    cells[occupancy < file.free_thresh] = FREE
    cells[(occupancy > file.occupied_thresh) & (occupancy <= 1)] = OCCUPIED
    cells[pixels[..., 3] < 255] = UNKNOWN
    if file.mode == "trinary" and not file.negate:  # whatever a careless free_thresh makes of it
        cells[grey == SAVED_UNKNOWN] = UNKNOWN
    return Grid(cells, file.resolution, Pose(*file.origin))
