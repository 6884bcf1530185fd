"""Users' own tools."""

import runpy
from collections.abc import Callable, Iterable
from pathlib import Path

from evolife.agent.results import Result
from evolife.agent.tools import TOOLS
from evolife.agent.tools.tool import Tool
from evolife.errors import InputError

RESERVED = ("none", "run_task", "start_task", "next_task")


def toolbox(file: str, functions: Iterable[Callable[..., Result]] = ()) -> dict[str, Tool]:
    """Ours, with `functions` and those in the list TOOLS of a Python file."""
    tools = dict(TOOLS)
    for function in (*(_listed_in(Path(file).expanduser()) if file else ()), *functions):
        name = getattr(function, "__name__", "")
        if name in tools or name in RESERVED or not name.isidentifier():
            raise InputError(f"A tool must be a function with a name of its own, unlike {name}.")
        if not function.__doc__:
            raise InputError(f"The tool {name} needs a docstring, which tells a model its use.")
        try:
            tools[name] = Tool.of(function)
            tools[name].arguments.model_json_schema()
        except Exception as error:  # pydantic has many kinds
            hint = "It takes the workspace, and then arguments with type annotations"
            raise InputError(f"The tool {name} cannot be used. {hint}: {error}"[:300]) from None
    return tools


def _listed_in(path: Path) -> list[Callable[..., Result]]:
    try:
        return list(runpy.run_path(str(path))["TOOLS"])
    except Exception as error:  # it is the user's code
        raise InputError(f"Cannot load the list TOOLS from {path}: {error!r}.") from None
