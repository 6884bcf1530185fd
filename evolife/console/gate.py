"""What every request passes: the token, the Host and Origin checks, and the size limit.

The token starts the path. A cookie would also go to every other port of the host.
"""

import ipaddress
import secrets
import socket
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evolife.config import ConsoleConfig

LARGEST_REQUEST = 1_000_000  # bytes
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Gate:
    def __init__(self, app: ASGIApp, token: str, config: ConsoleConfig) -> None:
        self._app, self._token = app, token
        self._everywhere = config.host in ("0.0.0.0", "::")
        own = [socket.gethostname(), f"{socket.gethostname()}.local"] * self._everywhere
        names = ["localhost", "127.0.0.1", "::1", config.host, *config.names.split(","), *own]
        self._names = {name.strip().casefold() for name in names} - {""}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        if not (refusal := self._refusal(scope)):
            await self._app({**scope, "root_path": f"/{self._token}"}, receive, with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            body = {"status": "invalid", "message": refusal[1]}
            await JSONResponse(body, refusal[0], {"Connection": "close"})(
                scope, receive, with_headers
            )

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host, given = headers.get("host", ""), "".join(scope["path"].split("/")[1:2])
        if not self._is_ours(host):
            return 403, "That is not this console's host name. Add it to console.names."
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return 403, "Another site's page may not use the console."
        if not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
            return 401, "Open the link that the console printed when it started."
        if (
            "transfer-encoding" in headers
            or int(headers.get("content-length", 0)) > LARGEST_REQUEST
        ):
            return 413, f"A request must state its length, of {LARGEST_REQUEST} bytes at most."
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point its own name at us, but it cannot take over an address."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            return name in self._names or (self._everywhere and bool(ipaddress.ip_address(name)))
        return False
