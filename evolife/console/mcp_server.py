"""The robot's tools over the Model Context Protocol, on standard input and output."""

import asyncio
import base64
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Protocol

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from evolife.agent.llm.prompt import PROMPT
from evolife.agent.results import Outcome
from evolife.agent.steering import Reply
from evolife.errors import Failure, InputError

TEXT = {
    "type": "object",
    "properties": {"text": {"type": "string", "description": 'Such as "Go to the kitchen".'}},
    "required": ["text"],
}
START = "Begin a task that you will do yourself with the other tools, and get a first look."
RUN = "Hand a whole task to the robot's own planner, and wait until it has ended."
NEXT = "Get your task and a first look. Call this first. After stop, you get the next task."
SETBACKS = ("blocked", "unreachable", "no_answer")  # answers of a tool that worked


class Driving(Protocol):
    """A `Session`, or a benchmark's episode."""

    def tools(self) -> list[dict[str, Any]]: ...

    def start(self, text: str) -> Reply: ...

    def call(self, tool: str, /, **arguments: Any) -> Reply: ...

    def cancel(self) -> None: ...


class _Tools:
    def __init__(self, robot: Driving, hand_over: Callable[[str], Outcome] | None) -> None:
        self._robot, self._hand_over = robot, hand_over
        own = [("start_task", START, TEXT), ("run_task", RUN, TEXT)]
        listed = own if hand_over else [("start_task", NEXT, {"type": "object", "properties": {}})]
        listed += [(tool["name"], tool["description"], tool["schema"]) for tool in robot.tools()]
        self._listed = [types.Tool(name=n, description=d, input_schema=s) for n, d, s in listed]
        self._turn = asyncio.Lock()

    async def list(self, context: Any, parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._listed)

    async def call(self, context: Any, parameters: Any) -> types.CallToolResult:
        if self._turn.locked():
            return _shown(Reply("invalid", "Your last call is still running. Make one at a time."))
        async with self._turn:
            try:
                return _shown(
                    await asyncio.to_thread(self._run, parameters.name, parameters.arguments or {})
                )
            except asyncio.CancelledError:  # the robot must not drive on unwatched
                with suppress(Failure):
                    self._robot.cancel()
                raise

    def _run(self, name: str, arguments: dict[str, Any]) -> Reply:
        try:
            if name == "run_task" and self._hand_over:
                outcome = self._hand_over(str(arguments.get("text", "")))
                tally = f"{outcome.driven:.1f} m, {outcome.decisions} decisions"
                return Reply(outcome.status, f"{outcome.summary} ({tally})", ended=True)
            if name == "start_task":
                return self._robot.start(str(arguments.get("text", "")))
            return self._robot.call(name or "none", **arguments)
        except (Failure, InputError) as error:
            return Reply(getattr(error, "status", "invalid"), str(error))


def _shown(reply: Reply) -> types.CallToolResult:
    text = reply.text if reply.status == "ok" else f"[{reply.status}] {reply.text}"
    content: list[Any] = [types.TextContent(text=text.encode(errors="replace").decode())]
    for caption, picture in zip(reply.captions, reply.pictures, strict=True):
        image = types.ImageContent(data=base64.b64encode(picture).decode(), mime_type="image/jpeg")
        content += [types.TextContent(text=caption), image]
    fine = reply.status in ("ok", "success", "gave_up", *SETBACKS)
    return types.CallToolResult(content=content, is_error=not fine)


def serve(robot: Driving, hand_over: Callable[[str], Outcome] | None) -> None:
    async def run() -> None:
        tools = _Tools(robot, hand_over)
        server = Server(
            "evolife", instructions=PROMPT, on_list_tools=tools.list, on_call_tool=tools.call
        )
        try:
            async with stdio_server() as (reading, writing):
                await server.run(reading, writing, server.create_initialization_options())
        finally:
            with suppress(Failure):
                robot.cancel()

    asyncio.run(run())
