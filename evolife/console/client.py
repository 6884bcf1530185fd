"""A running robot's queue, through its console."""

import base64
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import requests

from evolife.agent.results import Decision, Outcome
from evolife.agent.steering import Reply
from evolife.config import ConsoleConfig
from evolife.console.links import TOKEN, running_links
from evolife.console.session import Session
from evolife.console.tasks import Progress
from evolife.errors import Failure, InputError
from evolife.help.desk import Question
from evolife.jpeg import check_picture

PATIENCE = 30.0


def connect(link: str = "", driver: str = "") -> Session:
    """By default, to the one console that runs on this computer."""
    if link:
        return Session(RemoteQueue(link), driver)
    running = []
    for known in running_links(ConsoleConfig().links):
        with suppress(Failure, InputError):
            running.append(RemoteQueue(known))
    if len(running) > 1:
        where = ", ".join(queue.address for queue in running)
        raise InputError(f"Several robots run here, at {where}. Choose one with --link.")
    if not running:
        raise InputError(
            "No robot runs on this computer. Launch one, or run evolife serve. For one elsewhere, "
            "give --link the link that its console printed."
        )
    return Session(running[0], driver)


class RemoteQueue:
    def __init__(self, link: str) -> None:
        self._link = link.strip().partition("#")[0].rstrip("/") + "/"
        if not (self._link.startswith(("http://", "https://")) and TOKEN.search(self._link)):
            raise InputError("A link looks like http://127.0.0.1:8642/TOKEN/, as it was printed.")
        self.address = urlsplit(self._link).netloc
        self._request("GET", "tools", timeout=3)

    def submit(self, text: str, picture: bytes = b"", driver: str = "") -> int:
        coded = base64.b64encode(check_picture(picture)).decode()
        return self._request("POST", "tasks", {"text": text, "picture": coded, "driver": driver})

    def progress(self, task: int) -> Progress:
        found = self._request("GET", f"tasks/{task}")
        decisions = [Decision(**decision) for decision in found["decisions"]]
        outcome, question = found["outcome"] and Outcome(**found["outcome"]), found["question"]
        return Progress(
            task, found["text"], found["state"], decisions, outcome, Question(**question)
        )

    def cancel(self, task: int) -> None:
        self._request("POST", f"tasks/{task}/cancel")

    def call(self, driver: str, tool: str, arguments: str) -> Reply:
        call = {"driver": driver, "tool": tool, "arguments": arguments}
        found = self._request("POST", "call", call, timeout=None)
        return Reply(**found | {"pictures": [*map(base64.b64decode, found["pictures"])]})

    def release(self, driver: str) -> None:
        self._request("POST", "release", {"driver": driver})

    def answer(self, question_id: int, text: str) -> None:
        self._request("POST", "answer", {"id": question_id, "text": text})

    def set_halt(self, on: bool) -> None:
        self._request("POST", "halt", {"on": on})

    def tools(self) -> list[dict[str, Any]]:
        return self._request("GET", "tools")

    def _request(
        self, method: str, path: str, body: object = None, timeout: float | None = PATIENCE
    ) -> Any:
        try:
            with requests.Session() as http:
                http.trust_env = False  # a proxy would see the token
                options: Any = {"json": body, "timeout": (3, timeout), "allow_redirects": False}
                response = http.request(method, f"{self._link}api/{path}", **options)
            found = response.json()
            if response.ok:
                return found
            raise Failure(found["status"], found["message"])
        except (requests.RequestException, LookupError, TypeError, ValueError):
            raise Failure("unavailable", f"No console answers at {self.address}.") from None
