"""The planner that asks a multimodal model behind an OpenAI-compatible endpoint."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import openai

from evolife import jpeg
from evolife.agent.results import Call, Result
from evolife.agent.tools import TOOLS
from evolife.cancel import Cancel
from evolife.config import PlannerConfig
from evolife.errors import Failure, InputError

PROMPT = Path(__file__).with_name("prompt.md").read_text(encoding="utf-8")
KEPT_TURNS = 30
KEPT_EXCHANGES = 5
MOST_PICTURES = 4
MOST_BAD_REPLIES = 5
LONGEST_REASON = 300
REASON = {"type": "string", "description": "Why, in one short sentence."}
Message = dict[str, Any]


class Endpoint:
    def __init__(self, config: PlannerConfig) -> None:
        if not config.model or not config.base_url:
            raise InputError("The llm planner needs a model's name and an endpoint's base URL.")
        try:
            url = urlsplit(config.base_url.strip())
            if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
                raise ValueError
        except ValueError:
            raise InputError("The base URL must look like http://localhost:8000/v1.") from None
        self._name = url.netloc.rpartition("@")[2]  # without any password
        self._model = config.model
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._client = openai.OpenAI(
            base_url=url.geturl(), api_key=self._key or "none", timeout=config.timeout
        )

    def probe(self) -> None:
        """Fails if nothing answers, or if the key is refused."""
        try:
            self._client.with_options(timeout=10, max_retries=0).models.with_raw_response.list()
        except (openai.APIConnectionError, openai.AuthenticationError) as error:
            raise InputError(self._explain(error)) from None
        except openai.APIStatusError:
            pass  # not every server lists its models

    def complete(self, messages: list[Message]) -> Message:
        """The model's message, which is empty if the reply held none."""
        request: Message = {"model": self._model, "messages": messages, "tools": SCHEMAS}
        try:
            reply = self._client.chat.completions.with_raw_response.create(**request)
            return dict(json.loads(reply.text)["choices"][0]["message"])
        except openai.APIError as error:
            raise Failure("unavailable", self._explain(error)) from None
        except (LookupError, TypeError, ValueError):
            return {}

    def _explain(self, error: openai.APIError) -> str:
        endpoint = f"The model endpoint at {self._name}"
        if isinstance(error, openai.APITimeoutError):
            return f"{endpoint} did not answer in time."
        if isinstance(error, openai.APIConnectionError):
            return f"{endpoint} is unreachable. Check the base URL, and that the server is running."
        if isinstance(error, openai.AuthenticationError):
            return f"{endpoint} refused the key. Set OPENAI_API_KEY."
        message = error.message.replace(self._key, "[key]") if self._key else error.message
        return f"{endpoint} refused the request: {' '.join(message.split())[:300]}"


def _schema(name: str) -> Message:
    parameters = TOOLS[name].arguments.model_json_schema()
    del parameters["title"]
    for argument in parameters["properties"].values():
        argument.pop("title", None)
    parameters["properties"] = {"reason": REASON, **parameters["properties"]}
    described = {"name": name, "description": TOOLS[name].description, "parameters": parameters}
    return {"type": "function", "function": described}


SCHEMAS = [_schema(name) for name in TOOLS]


@dataclass(frozen=True)
class Turn:
    number: int
    call: Call | None  # None for the look that the task starts with
    result: Result


class LlmPlanner:
    def __init__(self, endpoint: Endpoint, task: str) -> None:
        self._endpoint, self._task = endpoint, task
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
        self._call = _read(cancel.wait_for(lambda: self._endpoint.complete(messages)))
        return self._call

    def _messages(self) -> list[Message]:
        """Whole call and result pairs. Only what still holds keeps its details and pictures."""
        looks = [turn.number for turn in self._turns if turn.result.candidates is not None]
        current = [turn for turn in self._turns if turn.number >= max(looks, default=0)]
        detailed = {turn.number for turn in [current[0], *current[-2:]]}
        pictures = [picture for turn in current for picture in turn.result.pictures]

        earlier = "".join(f"\nEarlier in this task: {heard}" for heard in self._heard_earlier)
        messages = [
            {"role": "system", "content": PROMPT},
            _user(f"Task: {self._task}{earlier}"),
        ]
        for turn in self._turns:
            result, call = turn.result, turn.call
            text = result.text if result.status == "ok" else f"[{result.status}] {result.text}"
            if turn.number in detailed:
                text = f"{text}\n{result.details}".strip()
            if call is None or call.problem:
                messages.append(_user(text))
            else:
                messages += _call_and_result(f"call{turn.number:05}", call, text)
        # Servers reject or ignore a picture in a tool message.
        for picture in pictures[-MOST_PICTURES:]:
            shown = _user(
                "{}, {}, {}x{} pixels:".format(picture.id, picture.caption, *picture.size)
            )
            url = jpeg.data_url(jpeg.encode(picture.image))
            shown["content"].append({"type": "image_url", "image_url": {"url": url}})
            messages.append(shown)
        return _joined(messages)


def _user(text: str) -> Message:
    return {"role": "user", "content": [{"type": "text", "text": text}]}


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
