"""A chat model behind an OpenAI-compatible endpoint."""

import json
import os
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import openai

from evolife import jpeg
from evolife.errors import Failure, InputError

Message = dict[str, Any]


@dataclass(frozen=True)
class Reply:
    message: Message  # empty if the reply held none
    tokens_in: int = 0
    tokens_out: int = 0


def user_says(text: str, *pictures: bytes) -> Message:
    images = [{"type": "image_url", "image_url": {"url": jpeg.data_url(one)}} for one in pictures]
    return {"role": "user", "content": [{"type": "text", "text": text}, *images]}


class Endpoint:
    def __init__(self, model: str, base_url: str, timeout: float) -> None:
        if not model or not base_url:
            raise InputError("A model needs both its name and its endpoint's base URL.")
        try:
            url = urlsplit(base_url.strip())
            if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
                raise ValueError
        except ValueError:
            raise InputError("The base URL must look like http://localhost:8000/v1.") from None
        self._name = url.netloc.rpartition("@")[2]  # without any password
        self._model = model
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._client = openai.OpenAI(
            base_url=url.geturl(), api_key=self._key or "none", timeout=timeout
        )

    def probe(self) -> None:
        """Fails if nothing answers, or if the key is refused."""
        try:
            self._client.with_options(timeout=10, max_retries=0).models.with_raw_response.list()
        except (openai.APIConnectionError, openai.AuthenticationError) as error:
            raise InputError(self._explain(error)) from None
        except openai.APIStatusError:
            pass  # not every server lists its models

    def complete(self, messages: list[Message], **options: Any) -> Reply:
        request = {"model": self._model, "messages": messages, **options}
        try:
            body = json.loads(
                self._client.chat.completions.with_raw_response.create(**request).text
            )
            usage = body.get("usage") or {}
            tokens = (int(usage.get(f"{side}_tokens") or 0) for side in ("prompt", "completion"))
            return Reply(dict(body["choices"][0]["message"]), *tokens)
        except openai.APIError as error:
            raise Failure("unavailable", self._explain(error)) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            return Reply({})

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
