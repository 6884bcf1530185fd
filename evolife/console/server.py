"""The console's web server."""

import asyncio
import json
import os
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import uvicorn
from fastapi import Depends, FastAPI, Request, WebSocket, WebSocketDisconnect
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from evolife.config import ConsoleConfig
from evolife.console import api
from evolife.console.gate import Gate
from evolife.console.history import History
from evolife.console.links import link_for
from evolife.console.live import Live
from evolife.console.robot import Robot
from evolife.console.tasks import Tasks
from evolife.errors import Failure, InputError

PAGE = Path(__file__).with_name("page")
HEARTBEAT = 1.0  # seconds
CODES = {"invalid": 400, "not_found": 404, "unavailable": 503}


class _Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        """In ASCII, since a model can write half a character."""
        return json.dumps(content).encode()


class Console:
    """Serves from a thread of its own, until the end of its `with` block."""

    def __init__(self, robot: Robot) -> None:
        config = robot.config.console
        listener = _listener(config)
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(config.host, config.host)
        self.link, token = link_for(config.links, host, listener.getsockname()[1])
        self.tasks, history = Tasks(robot), History(robot.config.traces)
        self._live = Live(robot, self.tasks, history)
        settings = uvicorn.Config(
            Gate(_app(robot, self.tasks, history, self._live), token, config),
            lifespan="off",
            log_config=None,
            access_log=False,  # it would hold the token
            ws_max_size=1024,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=1,
        )
        self._server = uvicorn.Server(settings)
        self._thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
        self._thread.start()
        self.announcement = f"The console is at {self.link}"
        if host != config.host:
            self.announcement += f" From elsewhere, use this computer's address in place of {host}."

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._server.should_exit = True
        self._live.close()
        self.tasks.close()
        self._thread.join(3)


def _listener(config: ConsoleConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        return socket.create_server((config.host, config.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        where = f"{config.host}, port {config.port}"
        raise InputError(f"The console cannot listen on {where}: {cause}. Name another.") from None


def _app(robot: Robot, tasks: Tasks, history: History, live: Live) -> FastAPI:
    async def show_changes(request: Request) -> AsyncIterator[None]:
        yield
        if request.method == "POST":
            live.refresh()

    app = FastAPI(openapi_url=None, default_response_class=_Json)
    for routes in (
        api.driving(robot, tasks),
        api.remembering(robot, tasks, history),
        api.practising(robot),
        api.staging(robot, tasks),
    ):
        app.include_router(routes, prefix="/api", dependencies=[Depends(show_changes)])
    for kind in (Failure, InputError, RequestValidationError):
        app.add_exception_handler(kind, _explain)

    @app.websocket("/live")
    async def follow(page: WebSocket) -> None:
        await page.accept()
        with suppress(WebSocketDisconnect, RuntimeError):
            await _stream(page, live, tasks)

    app.mount("/", StaticFiles(directory=PAGE, html=True, follow_symlink=True))
    return app


async def _stream(page: WebSocket, live: Live, tasks: Tasks) -> None:
    """The page asks for each batch, so nothing piles up in a slow network.

    It sends its halt here too, since a browser makes requests wait for each other.
    """
    loop, changed, asked = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()

    def wake() -> None:
        loop.call_soon_threadsafe(changed.set)

    async def send() -> None:
        sent: dict[str, str] = {}
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                changed.clear()
                asked.clear()
                news = {
                    name: text for name, text in dict(live.topics).items() if sent.get(name) != text
                }
                await page.send_text(f"[{','.join(news.values())}]")
                sent |= news
                await asked.wait()
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), HEARTBEAT)

    with live.page(wake):
        sending = asyncio.create_task(send())
        try:
            async for message in page.iter_text():
                tasks.request_halt(True) if message == "halt" else asked.set()
        finally:
            sending.cancel()


def _explain(request: Request, error: Any) -> JSONResponse:
    status, message = getattr(error, "status", "invalid"), str(error)
    if isinstance(error, RequestValidationError):
        problem = error.errors()[0]
        message = f"{'.'.join(map(str, problem['loc'][1:]))}: {problem['msg']}"
    return _Json({"status": status, "message": message}, CODES.get(status, 409))
