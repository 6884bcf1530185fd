"""Calling one tool from the terminal."""

import json
import time
from pathlib import Path
from typing import Any

from evolife.agent.llm.schemas import signature
from evolife.cli.exits import plain
from evolife.console.session import Session
from evolife.errors import InputError
from evolife.validation import check_folder


def list_tools(robot: Session) -> None:
    for tool in robot.tools():
        print(plain(f"{tool['name']}({signature(tool['schema'], False)})"))
        print(plain(f"    {tool['description']}"))


def call_tool(robot: Session, name: str, arguments: list[str], out: Path) -> str:
    """Returns its status."""
    schemas = {tool["name"]: tool["schema"]["properties"] for tool in robot.tools()}
    if name not in schemas:
        raise InputError(f"There is no tool {name}. Use one of: {', '.join(schemas)}.")
    given = dict(_argument(text, schemas[name]) for text in arguments)
    check_folder(out)
    reply = robot.call(name, **given)
    text = reply.text if reply.status == "ok" else f"[{reply.status}] {reply.text}"
    print("\n".join(map(plain, text.splitlines())))
    for number, (caption, picture) in enumerate(zip(reply.captions, reply.pictures, strict=True)):
        file = out / f"{time.strftime('%Y%m%d-%H%M%S')}-{name}-{number + 1}.jpg"
        file.write_bytes(picture)
        print(plain(f"{caption}: {file}"))
    return reply.status


def _argument(text: str, schema: dict[str, Any]) -> tuple[str, Any]:
    """A list is JSON, or words with commas. The tool reads numbers and booleans from text."""
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"Write each argument as NAME=VALUE, unlike {text}.")
    if schema.get(name, {}).get("type") not in ("array", "object"):
        return name, value
    try:
        return name, json.loads(value) if value.startswith(("[", "{")) else value.split(",")
    except ValueError:
        raise InputError(f"{name} is not valid JSON.") from None
