"""The planner that asks a model behind an OpenAI-compatible endpoint."""

import json
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import replace

from evolife.agent.llm.dialects import Dialect, Said, Style, read
from evolife.agent.llm.probing import LARGER_CONTEXT, abilities_of
from evolife.agent.llm.prompt import PROMPT
from evolife.agent.llm.transcript import Transcript, text_tokens, tokens
from evolife.agent.results import Brief, Call, Result, Usage
from evolife.agent.tools.tool import Tool
from evolife.cancel import Cancel
from evolife.config import PlannerConfig
from evolife.endpoint import Endpoint, Reply
from evolife.errors import Failure
from evolife.geometry import Pose

IN_WORDS = "You are shown no pictures. Each view is described in words."
NEED_EYES = (
    "observe_panorama_candidates",
    "process_image",
    "localize_object",
    "navigate_pixel",
    "remember_scene",
)
MOST_BAD_REPLIES = 5
MOST_REPEATS, REPEATS_WITHIN = 3, 30  # calls
REPEATING = (
    f"You have made this call {MOST_REPEATS} times from this spot, so it was not run again. "
    "Do something else, or stop and say why."
)


def opening(
    style: Style, pictures: int, tools: Mapping[str, Tool], brief: Brief
) -> tuple[Dialect, Transcript]:
    unusable = ("ask_human",) * (not brief.can_ask) + NEED_EYES * (not pictures)
    unusable += ("run_skill",) * (not brief.has_skills)
    dialect = Dialect(style, {name: tool for name, tool in tools.items() if name not in unusable})
    system = "\n".join(filter(None, (PROMPT, IN_WORDS * (not pictures), dialect.instructions)))
    return dialect, Transcript(system, dialect, brief, pictures)


class LlmPlanner:
    def __init__(
        self,
        endpoint: Endpoint,
        config: PlannerConfig,
        tools: Mapping[str, Tool],
        brief: Brief,
        cancel: Cancel,
    ) -> None:
        self._endpoint, self._config = endpoint, config
        self._abilities = abilities_of(config, cancel)
        style, pictures = self._abilities.style, self._abilities.pictures
        self._dialect, self._transcript = opening(style, pictures, tools, brief)
        self._said: Said | None = None
        self._bad_replies = 0
        self._pose = Pose()
        self._recent: deque[tuple[str, str, Pose]] = deque(maxlen=REPEATS_WITHIN)

    def decide(self, result: Result, cancel: Cancel) -> Call:
        self._learn(result)
        messages, began = self._transcript.messages(), time.monotonic()
        limit = {self._abilities.limit: self._config.reply_tokens}
        reply = self._endpoint.complete(messages, cancel, **self._dialect.options, **limit)
        sent = self._transcript.fixed + text_tokens(messages)
        if self._abilities.counts and 0 < reply.tokens_in < sent / 2:
            cut = f"{self._endpoint.name} read {reply.tokens_in} of about {sent} tokens."
            raise Failure("unavailable", f"{cut} {LARGER_CONTEXT}")
        self._said = read(reply)
        usage = self._usage(reply, sent, time.monotonic() - began)
        return replace(self._unless_repeated(self._said.call), usage=usage)

    def _learn(self, result: Result) -> None:
        bad = result.status in ("invalid", "not_found")
        self._bad_replies = self._bad_replies + 1 if bad else 0
        if self._bad_replies == MOST_BAD_REPLIES:
            cause = f"The model made no valid tool call in {MOST_BAD_REPLIES} tries: {result.text}"
            raise Failure("invalid", cause)
        self._pose = result.pose or self._pose
        if result.exchange:  # they may have opened a door
            asked = (one for one in self._recent if one[0] == "ask_human")
            self._recent = deque(asked, REPEATS_WITHIN)
        self._transcript.add(self._said, result)

    def _unless_repeated(self, call: Call) -> Call:
        here, arguments = self._pose, json.dumps(call.arguments, sort_keys=True)
        same = [pose for *made, pose in self._recent if made == [call.tool, arguments]]
        repeats = sum(pose.near(here, metres=0.2, radians=0.2) for pose in same)
        self._recent.append((call.tool, arguments, here))
        if repeats < MOST_REPEATS or call.problem:
            return call
        return replace(call, problem=REPEATING)

    def _usage(self, reply: Reply, sent: int, seconds: float) -> Usage:
        """By our own count if the server gives none, so that a budget still binds."""
        taken, written = reply.tokens_in or sent, reply.tokens_out or tokens(reply.message)
        cost = (taken * self._config.price_in + written * self._config.price_out) / 1e6
        return Usage(taken, written, cost, round(seconds, 3))
