"""Checking what people and models type, with messages that name the cause."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from evolife.errors import InputError

MAX_FILE_BYTES = 5_000_000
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


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text for pydantic, so that a room named 010 or No keeps its name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is set twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict:
    try:
        data = yaml.load(read_bytes(path), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else "?"
        raise InputError(f"{path}, line {line}: not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} is not YAML text. Save it as UTF-8.") from None
    if not isinstance(data, dict):
        raise InputError(f"{path} is empty, or is not a YAML file of keys and values.")
    return data
