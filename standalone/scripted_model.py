"""A stand-in for a model's endpoint. It goes to what memory names, and believes every result."""

import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


class ScriptedPlanner(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.up = f"http://127.0.0.1:{self.server_port}/v1", True
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @contextmanager
    def dropped(self) -> Iterator[None]:
        self.up = False
        yield
        self.up = True

    def server_close(self) -> None:
        self.shutdown()
        super().server_close()


class _Handler(BaseHTTPRequestHandler):
    server: ScriptedPlanner

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.server.up:
            return  # which closes the connection
        tool, arguments = _next_call(request["messages"])
        call = {"id": "call", "function": {"name": tool, "arguments": json.dumps(arguments)}}
        body = json.dumps({"choices": [{"message": {"tool_calls": [call]}}]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


def _next_call(messages: list[dict]) -> tuple[str, dict]:
    task = re.search(r"Task: Go to (?:the )?(.+)\.", str(messages[1:2]).replace("\\n", "\n"))
    results = [message["content"] for message in messages if message["role"] == "tool"]
    if task and not results:
        return "recall", {"query": task[1]}
    if task and len(results) == 1:
        for kind, letter in (("place", "P"), ("object", "O")):
            if found := re.search(rf'({letter}\d+) "{re.escape(task[1])}"', results[0], re.I):
                return f"navigate_{kind}", {kind: found[1]}
    return "stop", {"summary": "Done.", "success": "and arrived" in "".join(results[1:])}
