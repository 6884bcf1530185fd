"""A chat model behind an OpenAI-compatible endpoint."""

import json
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import SplitResult, urlsplit

import openai

from evolife import jpeg
from evolife.cancel import Cancel
from evolife.errors import Failure, InputError

Message = dict[str, Any]
PAUSES = (1.0, 3.0, 9.0)  # seconds before each retry, unless the server names a time
LONGEST_PAUSE = 120.0
PASSING = (408, 409, 429)  # and all from 500
LATE = "did not answer in time. Raise planner.timeout if the model is only slow."
# How OpenAI and vLLM report a reply that ran into its length limit.
CUT_OFF = re.compile(r"output limit was reached|Invalid JSON: EOF")
UNREADABLE = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)


@dataclass(frozen=True)
class Reply:
    message: Message  # empty if the reply held none
    tokens_in: int = 0  # 0 if the server does not count
    tokens_out: int = 0
    cut_off: bool = False
    chat: bool = True  # False if it was no chat completion at all


class Refusal(Failure):
    """The server is there, and will not take this request."""


class _Hiccup(Failure):
    def __init__(
        self, message: str, pause: float | None = None, verdict: type[Failure] = Failure
    ) -> None:
        super().__init__("unavailable", message)
        self.pause, self.verdict = pause, verdict  # what it is, if it does not pass


def user_says(text: str, *pictures: bytes) -> Message:
    images = [{"type": "image_url", "image_url": {"url": jpeg.data_url(one)}} for one in pictures]
    content = [{"type": "text", "text": text}, *images] if images else text
    return {"role": "user", "content": content}


class Endpoint:
    def __init__(self, model: str, base_url: str, timeout: float) -> None:
        if not model.strip() or not base_url:
            raise InputError("A model needs both its name and its endpoint's base URL.")
        url = _checked(base_url)
        self.name, self.encrypted = f"The model endpoint at {url.netloc}", url.scheme == "https"
        self._model, self._timeout = model.strip(), timeout
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("OPENAI_API_KEY holds a character that no key has. Paste it again.")
        # A redirect, or a proxy that can read them, would take pictures where nobody sent them.
        http = openai.DefaultHttpxClient(follow_redirects=False, trust_env=self.encrypted)
        self._client = openai.OpenAI(
            base_url=url.geturl(),
            api_key=self._key or "none",
            timeout=timeout,
            max_retries=0,  # the library's own would go on after a cancel
            http_client=http,
        )

    def complete(self, messages: list[Message], cancel: Cancel, **options: Any) -> Reply:
        request, pauses = {"model": self._model, "messages": messages, **options}, list(PAUSES)
        while True:
            try:
                return self._reply(self._attempt(request, cancel))
            except Refusal as refusal:
                if CUT_OFF.search(refusal.message):
                    return Reply({}, cut_off=True)
                raise
            except _Hiccup as hiccup:
                if not pauses:
                    raise hiccup.verdict("unavailable", hiccup.message) from None
                pause = pauses.pop(0)
                if hiccup.message.endswith(LATE):
                    pauses.clear()
                cancel.sleep(hiccup.pause or pause)

    def _reply(self, text: str) -> Reply:
        body, tokens = {}, [0, 0]
        with suppress(*UNREADABLE):
            body = {**json.loads(text)}
            tokens = [
                max(int(body["usage"][f"{side}_tokens"]), 0) for side in ("prompt", "completion")
            ]
        with suppress(*UNREADABLE):
            choice = body["choices"][0]
            cut_off = choice.get("finish_reason") == "length"
            return Reply(dict(choice["message"]), tokens[0], tokens[1], cut_off)
        if body.get("error"):  # gateways pass their upstream's on with status 200
            raise _Hiccup(f"{self.name} answered: {self._cause(body['error'])}")
        return Reply({}, tokens[0], tokens[1], chat="choices" in body)

    def _attempt(self, request: Message, cancel: Cancel) -> str:
        create = self._client.chat.completions.with_raw_response.create
        try:
            # The client's own limit is on silence, and a server can trickle for ever.
            text = cancel.wait_for(lambda: create(**request).text, self._timeout)
        except (TimeoutError, openai.APITimeoutError):
            raise _Hiccup(f"{self.name} {LATE}") from None
        except openai.APIConnectionError:
            advice = "Check the base URL, and that the server is running."
            raise _Hiccup(f"{self.name} is unreachable. {advice}") from None
        except openai.APIStatusError as error:
            raise self._failure(error) from None
        return self._without_key(text) if len(self._key) > 12 else text  # "ollama" is a key too

    def _failure(self, error: openai.APIStatusError) -> Failure:
        status = error.status_code
        if status == 401:
            return Failure("unavailable", f"{self.name} refused the key. Set OPENAI_API_KEY.")
        if status < 400:
            return Failure("unavailable", f"{self.name} redirects. Name the address it moved to.")
        message = f"{self.name} answered {status}: {self._cause(error.body or error.message)}"
        if error.code == "insufficient_quota" or status in (402, 403):
            return Failure("unavailable", message)
        if status not in PASSING and status < 500:
            return Refusal("unavailable", message)
        pause = _retry_after(error.response.headers.get("retry-after", ""))
        if pause and pause > LONGEST_PAUSE:
            return Failure("unavailable", f"{message} It asks for a wait of {pause:.0f} s.")
        # llama.cpp and Ollama answer 500 to a picture that the model cannot take.
        return _Hiccup(message, pause, Refusal if status == 500 else Failure)

    def _cause(self, error: object) -> str:
        said = error.get("message", error) if isinstance(error, dict) else error
        return " ".join(self._without_key(str(said)).split())[:300]

    def _without_key(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text


def _checked(base_url: str) -> SplitResult:
    try:
        url = urlsplit(base_url.strip().rstrip("/").removesuffix("/chat/completions"))
        if url.scheme not in ("http", "https") or not url.hostname or url.port == 0:
            raise ValueError
    except ValueError:
        raise InputError("The base URL must look like http://localhost:8000/v1.") from None
    if "@" in url.netloc or url.query:
        raise InputError("The base URL takes no password or query. Put a key in OPENAI_API_KEY.")
    return url


def _retry_after(header: str) -> float | None:
    with suppress(ValueError):
        return max(0.0, float(header))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    return None
