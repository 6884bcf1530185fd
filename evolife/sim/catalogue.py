"""Sweet Home 3D's furniture libraries, and which of their models stands for a kind of object."""

import re
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from evolife.errors import InputError
from evolife.words import joined, words

INDEX = "PluginFurnitureCatalog.properties"
LARGEST_MEMBER = 200_000_000  # bytes, unpacked
INSTALL = "sudo apt-get install sweethome3d-furniture"
ALIASES = {  # our kinds, by the names that the libraries give them
    "alarm clock": "clock",
    "bin": "dustbin, residential trashcan",
    "bookcase": "full bookcase, bookcase",
    "box": "cardboard box",
    "cabinet": "drawers cabinet, filing cabinet",
    "cell phone": "mobile phone",
    "coffee machine": "coffee machine, coffee maker",
    "counter": "lower cabinet, island",
    "counter top": "lower cabinet, island",
    "cup": "plastic cup",
    "dining table": "wooden table, oak table, round table, wooden teak table",
    "dresser": "dresser with drawers",
    "elevator": "elevator door",
    "floor lamp": "lamp",
    "fridge": "fridge, refrigerator, large fridge",
    "garbage can": "dustbin, residential trashcan, bullet trash can",
    "house plant": "plant, indoor plant, spathiphyllum",
    "kettle": "teapot",
    "key chain": "keys",
    "laundry hamper": "clothes basket",
    "locker": "locked locker",
    "mug": "coffee mug",
    "painting": "frame chambord",
    "pan": "large pan",
    "pen": "text marker",
    "person": "female, male",
    "pepper shaker": "salt shaker",
    "printer": "inkjet printer and scanner",
    "remote control": "tv remote control",
    "shelf": "shelves",
    "shelving unit": "shelves, bookcase",
    "side table": "bedside table",
    "sink": "washbasin",
    "sofa": "sofa, couch",
    "television": "tv, tv 16:9",
    "toilet": "toilets unit",
    "toilet paper": "toilet paper dispenser",
    "tv stand": "tv stand, television cabinet",
}
# A name that ends in one of these is a kind of it. A "dog bed" is no bed, and "cart" no car.
GENERAL = set("bottle bowl chair cup desk knife lamp mug plant sofa table vase".split())


@dataclass(frozen=True)
class Model:
    library: Path
    member: str
    size: tuple[float, float, float]  # width, depth and height, in metres
    rotation: tuple[float, ...]  # 3x3, which stands it up along y and turns its front to +z


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self._models: dict[str, list[Model]] = {}
        libraries = [p for p in sorted(folder.glob("*")) if p.suffix.lower() == ".sh3f"]
        if not libraries:
            raise InputError(
                f"There is no .sh3f furniture library in {folder}. Name a folder of them with "
                f"--furniture-folder, or on Debian or Ubuntu run: {INSTALL}"
            )
        for library in libraries:
            try:
                self._add(library)
            except (KeyError, OSError, ValueError, zipfile.BadZipFile) as error:
                raise InputError(f"{library} is not a furniture library: {error}.") from None

    def models(self, kind: str) -> list[Model]:
        """For "blue coffee mug", those of the first of it, "coffee mug" and "mug" that has any."""
        said = words(kind)
        endings = [" ".join(said[n:]) for n in range(len(said))]
        for name in [kind, *(one for one in endings if " " in one or one in GENERAL)]:
            names = ALIASES.get(name, name).split(", ")
            if found := [model for one in names for model in self._models.get(joined(one), [])]:
                return found
        return self._models.get(joined(kind), [])

    def _add(self, library: Path) -> None:
        with zipfile.ZipFile(library) as archive:
            if any(member.file_size > LARGEST_MEMBER for member in archive.infolist()):
                raise ValueError(f"it holds a file of over {LARGEST_MEMBER // 10**6} MB")
            text = archive.read(INDEX).decode("latin-1")
        entries: dict[str, dict[str, str]] = {}
        for key, number, value in re.findall(
            r"^\s*(\w+)#(\d+)[ \t]*[=:][ \t]*(.*?)\s*$", text, re.M
        ):
            entries.setdefault(number, {})[key] = value
        for entry in entries.values():
            width, depth, height = (float(entry[key]) / 100 for key in ("width", "depth", "height"))
            rotation = tuple(map(float, entry.get("modelRotation", "1 0 0 0 1 0 0 0 1").split()))
            if len(rotation) != 9 or not min(width, depth, height) > 0:
                raise ValueError(f"the size or rotation of {entry['name']} is impossible")
            model = Model(library, entry["model"].lstrip("/"), (width, depth, height), rotation)
            if model.member.lower().endswith(".obj"):
                self._models.setdefault(joined(entry["name"]), []).append(model)


@cache
def catalogue_in(folder: str) -> Catalogue:
    return Catalogue(Path(folder).expanduser())
