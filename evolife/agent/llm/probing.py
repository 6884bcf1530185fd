"""Finding out by a few requests what a server really does, since several fail in silence."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from evolife import jpeg
from evolife.agent.llm.dialects import Dialect, Said, Style, read
from evolife.agent.llm.transcript import joined, tokens
from evolife.agent.results import Call
from evolife.agent.tools import TOOLS
from evolife.cancel import Cancel
from evolife.config import PlannerConfig
from evolife.endpoint import Endpoint, Message, Refusal, Reply, user_says
from evolife.errors import Failure

CONTEXT = 7000  # tokens, for the text and a reply
LEAST_PICTURE_TOKENS = 30
BRIEF = 16  # the shortest reply that every server allows
STYLES: dict[str, tuple[Style, ...]] = {
    "auto": ("required", "tools", "schema", "json"),
    "tools": ("required", "tools"),
    "json": ("schema", "json"),
}
LARGER_CONTEXT = (
    "Give it a context of 16384 tokens: OLLAMA_CONTEXT_LENGTH for Ollama, -c for llama-server, "
    "or --max-model-len for vLLM."
)


@dataclass(frozen=True)
class Abilities:
    style: Style
    pictures: int  # in one request
    limit: str  # its name for the reply's length limit
    counts: bool  # its token counts follow the prompt

    def __str__(self) -> str:
        calls = "native tool calls" if self.style in STYLES["tools"] else "JSON replies"
        views = f"pictures, {self.pictures} at a time" if self.pictures else "views in words"
        return f"{calls}, and {views}"


_known: dict[str, Abilities] = {}


def abilities_of(config: PlannerConfig, cancel: Cancel) -> Abilities:
    """A server is probed once in a process."""
    if (key := config.model_dump_json()) not in _known:
        _known[key] = _Probe(config, cancel).run()
    return _known[key]


class _Probe:
    def __init__(self, config: PlannerConfig, cancel: Cancel) -> None:
        self._config, self._cancel, self._limit = config, cancel, "max_tokens"
        self._endpoint = Endpoint(config.model, config.base_url, config.timeout)

    def run(self) -> Abilities:
        hello = [user_says("Say OK.")]
        try:
            plain = self._ask(hello).tokens_in
        except (
            Refusal
        ) as refusal:  # OpenAI's newer models know only this name, and Ollama the other
            if "max_completion_tokens" not in refusal.message:
                raise
            self._limit = "max_completion_tokens"
            plain = self._ask(hello).tokens_in
        style, styled = self._style(plain)
        found = Abilities(style, 0, self._limit, counts=styled > plain > 0)
        if found.counts and not self._endpoint.encrypted:  # hosted APIs never cut in silence
            self._check_context()
        return replace(found, pictures=self._pictures(plain if found.counts else None))

    def _ask(self, messages: list[Message], longest: int = BRIEF, **options: Any) -> Reply:
        options[self._limit] = longest
        return self._endpoint.complete(joined(messages), self._cancel, patient=False, **options)

    def _style(self, plain: int) -> tuple[Style, int]:
        """The first that works, in a conversation of the shape that a task has."""
        forced, cause = self._config.replies != "auto", "It made no tool call."
        for style in STYLES[self._config.replies]:
            dialect = Dialect(style, TOOLS if style in STYLES["tools"] else {"stop": TOOLS["stop"]})
            messages = [
                {"role": "system", "content": dialect.instructions},
                user_says("Task: look ahead, and then stop."),
                *dialect.exchange(1, Said(Call("observe")), "You look ahead."),
                user_says("Now call stop."),
            ]
            try:
                # A reply in JSON is read however it comes, so it need not be awaited.
                longest = self._config.reply_tokens if dialect.native and not forced else BRIEF
                if dialect.native and not forced and self._drops_tools(messages, dialect, plain):
                    continue
                reply = self._ask(messages, longest, **dialect.options)
            except Refusal as refusal:
                cause = refusal.message
                continue
            if forced or not dialect.native or not read(reply).call.problem:
                return style, reply.tokens_in
        raise Failure("unavailable", f"The model cannot be made to call tools. {cause}")

    def _drops_tools(self, messages: list[Message], dialect: Dialect, plain: int) -> bool:
        """A chat template with no place for tools leaves them out, and says nothing."""
        counted = self._ask(messages, **dialect.options).tokens_in
        return 0 < plain < counted < tokens(dialect.options["tools"]) / 4

    def _check_context(self) -> None:
        try:
            counted = self._ask([user_says("a " * CONTEXT + "Say OK.")]).tokens_in
        except Refusal as refusal:
            raise Failure("unavailable", f"{refusal.message} {LARGER_CONTEXT}") from None
        if counted < CONTEXT:
            cut = f"{self._endpoint.name} cut a prompt of {CONTEXT} tokens to {counted}."
            raise Failure("unavailable", f"{cut} {LARGER_CONTEXT}")

    def _pictures(self, plain: int | None) -> int:
        """The picture is a blank square. One that adds no tokens was dropped."""
        square = jpeg.encode(np.full((224, 224, 3), 128, np.uint8))
        for count in sorted({self._config.pictures, min(self._config.pictures, 1)} - {0})[::-1]:
            try:
                counted = self._ask([user_says("Say OK.", *[square] * count)]).tokens_in
            except Refusal:
                continue
            if plain is None or counted >= plain + count * LEAST_PICTURE_TOKENS:
                return count
        return 0
