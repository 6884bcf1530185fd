"""The learner that is a model behind an OpenAI-compatible endpoint."""

from collections.abc import Sequence
from typing import Any

from evolife.cancel import Cancel
from evolife.endpoint import Endpoint
from evolife.skills.cards import Library
from evolife.skills.edits import Edit
from evolife.skills.prompting import Messages, edits_in, to_consolidate, to_propose
from evolife.skills.runs import Run

PATIENCE = 600.0  # seconds


class ModelLearner:
    def __init__(self, model: str, base_url: str) -> None:
        self._endpoint = Endpoint(model, base_url, PATIENCE)

    def propose(self, library: Library, runs: Sequence[Run]) -> list[Any]:
        return self._ask(to_propose(library, runs))

    def consolidate(
        self, library: Library, proposals: Sequence[Sequence[Edit]], runs: Sequence[Run]
    ) -> list[Any]:
        return self._ask(to_consolidate(library, proposals))

    def _ask(self, messages: Messages) -> list[Any]:
        reply = self._endpoint.complete(messages, Cancel())
        return edits_in(str(reply.message.get("content") or ""))
