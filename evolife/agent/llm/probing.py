"""Finding out by a few requests what a server really does, since several fail in silence."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evolife import jpeg
from evolife.agent.llm.dialects import Dialect, Said, Style, read
from evolife.agent.llm.transcript import MOST_TOKENS, joined, tokens
from evolife.agent.pictures import WIDTH
from evolife.agent.results import Call
from evolife.agent.tools import TOOLS
from evolife.cancel import Cancel
from evolife.config import PlannerConfig
from evolife.endpoint import Endpoint, Message, Refusal, Reply, user_says
from evolife.errors import Failure

LEAST_REPLY = 500  # tokens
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
        plain = self._hello().tokens_in
        style, styled = self._style(plain)
        counts = styled > plain > 0
        pictures, cost = self._pictures(plain if counts else None)
        if counts and not self._endpoint.encrypted:  # hosted APIs never cut in silence
            self._check_context(MOST_TOKENS + cost + LEAST_REPLY)
        return Abilities(style, pictures, self._limit, counts)

    def _hello(self) -> Reply:
        try:
            reply = self._ask([user_says("Say OK.")])
        except Refusal as refusal:  # OpenAI's newer models know only this name, Ollama the other
            if "max_completion_tokens" not in refusal.message:
                raise
            self._limit = "max_completion_tokens"
            reply = self._ask([user_says("Say OK.")])
        if not reply.chat:
            advice = "Check the base URL, which usually ends in /v1."
            raise Failure("unavailable", f"{self._endpoint.name} is no chat API. {advice}")
        return reply

    def _ask(self, messages: list[Message], longest: int = BRIEF, **options: Any) -> Reply:
        options[self._limit] = longest
        return self._endpoint.complete(joined(messages), self._cancel, **options)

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

    def _check_context(self, size: int) -> None:
        """vLLM sets the whole of a reply's limit aside, so that is given in full."""
        filled = [user_says("a " * size + "Say OK.")]
        try:
            counted = self._ask(filled, self._config.reply_tokens, stop=[" ", "\n"]).tokens_in
        except Refusal as refusal:
            raise Failure("unavailable", f"{refusal.message} {LARGER_CONTEXT}") from None
        if 0 < counted < size:
            cut = f"{self._endpoint.name} cut a prompt of {size} tokens to {counted}."
            raise Failure("unavailable", f"{cut} {LARGER_CONTEXT}")

    def _pictures(self, plain: int | None) -> tuple[int, int]:
        """How many it takes, and their tokens. They are blank. One that adds none was dropped."""
        blank = jpeg.encode(np.full((WIDTH * 3 // 4, WIDTH, 3), 128, np.uint8))
        for count in sorted({self._config.pictures, min(self._config.pictures, 1)} - {0})[::-1]:
            try:
                counted = self._ask([user_says("Say OK.", *[blank] * count)]).tokens_in
            except Refusal:
                continue
            if not (plain and counted) or counted >= plain + count * LEAST_PICTURE_TOKENS:
                return count, counted
        return 0, 0
