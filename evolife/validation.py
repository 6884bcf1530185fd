"""Checking what people and models type, with messages that name the cause."""

import tempfile
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from evolife.errors import InputError

MAX_FILE_BYTES, MAX_VALUES, MAX_DEPTH = 5_000_000, 300_000, 100
MAX_PROBLEMS_SHOWN = 3


class Strict(BaseModel):
    """A model that refuses misspelt keys and non-finite numbers."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


Model = TypeVar("Model", bound=BaseModel)


def explain(error: ValidationError) -> str:
    problems = []
    for problem in error.errors()[:MAX_PROBLEMS_SHOWN]:
        where = ".".join(map(str, problem["loc"]))
        what = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{where}: {what}" if where else what)
    return "; ".join(problems)


def validate(model: type[Model], data: Any, source: object) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{source}: {explain(error)}") from None


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 10**6} MB.")
    return content


def check_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise InputError(f"Cannot write to the folder {out}: {error.strerror}.") from None


def check_empty_folder(out: Path) -> None:
    check_folder(out)
    if any(out.iterdir()):
        raise InputError(f"{out} is not empty. Name a new folder.")


class _TextLoader(yaml.CBaseLoader):
    """Leaves every scalar as text for pydantic, so that a room named 010 or No keeps its name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _check_size(content: bytes, path: Path) -> None:
    """Before anything is built, and with each alias counted as all that it stands for."""
    count, begun, sizes = 0, [], dict[str | None, int]()
    for event in yaml.parse(content, _TextLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            begun.append((event.anchor, count))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = begun.pop()
            sizes[anchor] = count - before
            continue
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if count > MAX_VALUES or len(begun) > MAX_DEPTH:
            limits = f"{MAX_VALUES:,} values, nested {MAX_DEPTH} deep"
            raise InputError(f"{path} is over the limit of {limits}.")


def read_yaml(path: Path) -> dict:
    content = read_bytes(path)
    try:
        _check_size(content, path)
        data = yaml.load(content, _TextLoader)
    except yaml.MarkedYAMLError as error:
        mark, last = error.problem_mark, len(content.splitlines())
        line = min(mark.line + 1, last) if mark else "?"
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}.") from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not YAML text. Save it as UTF-8.") from None
    if not isinstance(data, dict):
        raise InputError(f"{path} is empty, or is not a YAML file of keys and values.")
    return data
