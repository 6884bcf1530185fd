"""The two ways to get a call from a model: native tool calls, and replies in JSON."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal

from evolife.agent.llm import schemas
from evolife.agent.results import Call
from evolife.agent.tools.tool import Tool
from evolife.agent.wording import defused
from evolife.endpoint import Message, Reply, user_says

LONGEST_REASON = 300
NEXT = re.compile(r"[\s,\[]*(?=\{)")
SET_OFF = re.compile(r"(?:```(?:json)?|<tool_call>)[\s\[]*(?=\{)")
Style = Literal["required", "tools", "schema", "json"]
FORM = '{"reason": "why, in one sentence", "call": {"tool": "its name", "arguments": {}}}'
CUT_OFF = "Your reply was cut off at its length limit. Think less, and call one tool."
ONLY_FIRST = "You made several calls at once, and only this one was run. Make one at a time.\n"


@dataclass(frozen=True)
class Said:
    """A model's reply, as it is shown back to it."""

    call: Call
    note: str = ""
    signature: Any = None  # Gemini refuses a history that lacks its own


class Dialect:
    """`required` is `tools` with a call enforced, and `schema` is `json` with its form enforced."""

    def __init__(self, style: Style, tools: Mapping[str, Tool]) -> None:
        self.native = style in ("required", "tools")
        self.options: dict[str, Any] = {}
        if self.native:
            self.instructions = "Reply with exactly one tool call. Give a short reason in it."
            self.options["tools"] = schemas.functions(tools)
        else:
            self.instructions = (
                f"Tools. An argument with ? may be left out.\n{schemas.manual(tools)}\n\n"
                f"Reply with one JSON object and nothing else:\n{FORM}"
            )
        if style == "required":
            self.options["tool_choice"] = "required"
        if style == "schema":
            schema = {"name": "decision", "schema": schemas.reply_schema(tools)}
            self.options["response_format"] = {"type": "json_schema", "json_schema": schema}

    def exchange(self, number: int, said: Said | None, result: str) -> list[Message]:
        """A call and its result. They are kept or dropped together."""
        if said is None or said.call.tool == "none":
            return [user_says(result)]
        call, result = said.call, said.note + result
        if not self.native:
            reply = {
                "reason": call.reason,
                "call": {"tool": call.tool, "arguments": call.arguments},
            }
            return [{"role": "assistant", "content": _json(reply)}, user_says(result)]
        function = {"name": call.tool, "arguments": _json({"reason": call.reason} | call.arguments)}
        key = f"call{number % 10**5:05}"  # Mistral's templates want nine letters or digits
        signed = {"extra_content": said.signature} if said.signature else {}
        calls = [{"id": key, "type": "function", "function": function, **signed}]
        return [
            {"role": "assistant", "content": "", "tool_calls": calls},
            {"role": "tool", "tool_call_id": key, "content": result},
        ]


def read(reply: Reply) -> Said:
    """Takes either kind of reply, since a server with no parser leaves calls in the text."""
    prose = _prose(reply.message.get("content"))
    calls = reply.message.get("tool_calls")
    if isinstance(calls, list) and calls and isinstance(calls[0], dict):
        said = Said(_call(calls[0], prose), signature=calls[0].get("extra_content"))
    else:
        calls = _objects(prose)
        said = Said(_call(calls[0] if calls else {}, "" if calls else prose))
    if reply.cut_off:  # what came before the cut may have been only a thought
        return Said(Call("none", problem=CUT_OFF))
    whole = said.call.reason.encode(errors="replace").decode()  # it may end in half an emoji
    return Said(replace(said.call, reason=whole), ONLY_FIRST * (len(calls) > 1), said.signature)


def _prose(content: object) -> str:
    if isinstance(content, list):
        content = " ".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return str(content or "").rpartition("</think>")[2].partition("<think>")[0].strip()


def _objects(text: str) -> list[Message]:
    """The first two JSON objects that start a reply, or that a fence or a tag sets off."""
    found: list[Message] = []
    at = 0
    with suppress(ValueError, RecursionError):
        while len(found) < 2 and (start := NEXT.match(text, at) or SET_OFF.search(text, at)):
            value, at = json.JSONDecoder().raw_decode(text, start.end())
            found.append(value)
    return found


def _call(entry: Message, prose: str) -> Call:
    inner = next((entry[k] for k in ("call", "function") if isinstance(entry.get(k), dict)), entry)
    name, reason = inner.get("tool") or inner.get("name"), str(entry.get("reason") or prose)
    if not isinstance(name, str) or not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII):
        problem = "Your reply held no tool call, or its JSON was broken. Call one tool."
        return Call("none", reason=reason[:LONGEST_REASON], problem=problem)
    given = inner.get("arguments") or inner.get("parameters") or {}
    with suppress(ValueError, RecursionError):
        given = json.loads(given) if isinstance(given, str) else given
    if not isinstance(given, dict):
        problem = f"The arguments of your call to {name} were not a JSON object. Call it again."
        return Call(name, reason=reason[:LONGEST_REASON], problem=problem)
    reason = str(given.pop("reason", None) or reason)[:LONGEST_REASON]
    if len(json.dumps(given)) > 8000:
        return Call(name, reason=reason, problem="Those arguments are far too long.")
    return Call(name, {key: value for key, value in given.items() if value is not None}, reason)


def _json(value: Message) -> str:
    return defused(json.dumps(value, ensure_ascii=False))
