"""The planner that asks a multimodal model behind an OpenAI-compatible endpoint."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from evolife import jpeg
from evolife.agent.results import Brief, Call, Result
from evolife.agent.tools import TOOLS
from evolife.cancel import Cancel
from evolife.endpoint import Endpoint, Message, user_says
from evolife.errors import Failure

PROMPT = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
KEPT_TURNS = 30
KEPT_EXCHANGES = 5
MOST_PICTURES = 4
MOST_BAD_REPLIES = 5
LONGEST_REASON = 300
REASON = {"type": "string", "description": "Why, in one short sentence."}


def _schema(name: str) -> Message:
    parameters = TOOLS[name].arguments.model_json_schema()
    del parameters["title"]
    for argument in parameters["properties"].values():
        argument.pop("title", None)
    parameters["properties"] = {"reason": REASON, **parameters["properties"]}
    described = {"name": name, "description": TOOLS[name].description, "parameters": parameters}
    return {"type": "function", "function": described}


@dataclass(frozen=True)
class Turn:
    number: int
    call: Call | None  # None for the look that the task starts with
    result: Result


class LlmPlanner:
    def __init__(self, endpoint: Endpoint, brief: Brief) -> None:
        self._endpoint, self._brief = endpoint, brief
        self._tools = [_schema(name) for name in TOOLS if brief.can_ask or name != "ask_human"]
        self._turns: list[Turn] = []
        self._call: Call | None = None
        self._heard_earlier: list[str] = []
        self._bad_replies = 0

    def decide(self, result: Result, cancel: Cancel) -> Call:
        self._bad_replies = self._bad_replies + 1 if result.status == "invalid" else 0
        if self._bad_replies == MOST_BAD_REPLIES:
            cause = f"The model made no valid tool call in {MOST_BAD_REPLIES} tries: {result.text}"
            raise Failure("invalid", cause)
        number = self._turns[-1].number + 1 if self._turns else 0
        self._turns.append(Turn(number, self._call, result))
        if len(self._turns) > KEPT_TURNS and (dropped := self._turns.pop(0).result).exchange:
            self._heard_earlier = [*self._heard_earlier, dropped.text][-KEPT_EXCHANGES:]
        messages = self._messages()
        reply = cancel.wait_for(lambda: self._endpoint.complete(messages, tools=self._tools))
        self._call = replace(_read(reply.message), tokens=(reply.tokens_in, reply.tokens_out))
        return self._call

    def _messages(self) -> list[Message]:
        """Whole call and result pairs. Only what still holds keeps its details and pictures."""
        looks = [turn.number for turn in self._turns if turn.result.candidates is not None]
        current = [turn for turn in self._turns if turn.number >= max(looks, default=0)]
        detailed = {turn.number for turn in [current[0], *current[-2:]]}
        pictures = [picture for turn in current for picture in turn.result.pictures]

        earlier = "".join(f"\nEarlier in this task: {heard}" for heard in self._heard_earlier)
        brief = self._brief
        alone = "" if brief.can_ask else "\nThere is nobody to ask."
        shown = "\nThe goal is what this picture shows:" if brief.picture else ""
        goal_pictures = [brief.picture] if brief.picture else []
        messages = [
            {"role": "system", "content": PROMPT},
            user_says(f"Task: {brief.text}{alone}{earlier}{shown}", *goal_pictures),
        ]
        for turn in self._turns:
            result, call = turn.result, turn.call
            text = result.text if result.status == "ok" else f"[{result.status}] {result.text}"
            if turn.number in detailed:
                text = f"{text}\n{result.details}".strip()
            if call is None or call.problem:
                messages.append(user_says(text))
            else:
                messages += _call_and_result(f"call{turn.number:05}", call, text)
        # Servers reject or ignore a picture in a tool message.
        for picture in pictures[-MOST_PICTURES:]:
            title = "{}, {}, {}x{} pixels:".format(picture.id, picture.caption, *picture.size)
            messages.append(user_says(title, jpeg.encode(picture.image)))
        return _joined(messages)


def _call_and_result(call_id: str, call: Call, text: str) -> list[Message]:
    arguments = json.dumps({"reason": call.reason, **call.arguments})
    function = {"name": call.tool, "arguments": arguments}
    calls = [{"id": call_id, "type": "function", "function": function}]
    return [
        {"role": "assistant", "content": "", "tool_calls": calls},
        {"role": "tool", "tool_call_id": call_id, "content": text},
    ]


def _joined(messages: list[Message]) -> list[Message]:
    """Many chat templates refuse two user messages in a row."""
    joined = messages[:1]
    for message in messages[1:]:
        if message["role"] == joined[-1]["role"] == "user":
            joined[-1]["content"] += message["content"]
        else:
            joined.append(message)
    return joined


def _read(message: Message) -> Call:
    """The first tool call in a model's message."""
    said = str(message.get("content") or "")[:LONGEST_REASON]
    try:
        function = message["tool_calls"][0]["function"]
        name = str(function["name"])[:64]
    except (LookupError, TypeError):
        return Call("none", reason=said, problem="Your reply held no tool call. Call one tool.")
    try:
        given = function.get("arguments") or "{}"
        arguments = {**(given if isinstance(given, dict) else json.loads(given))}
    except (TypeError, ValueError):
        problem = f"The arguments of your call to {name} were not a JSON object. Call it again."
        return Call(name, reason=said, problem=problem)
    reason = str(arguments.pop("reason", None) or said)[:LONGEST_REASON]
    return Call(name, arguments, reason)
