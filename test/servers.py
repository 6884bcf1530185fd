"""A scripted model server, with the quirks that real ones have."""

import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

STOP = ("stop", {"summary": "Here."})
PICTURE_TOKENS = 300


def parts(request, kind):
    contents = [message["content"] for message in request["messages"]]
    lists = [[{"type": "text", "text": c}] if isinstance(c, str) else c for c in contents]
    return [part[kind] for content in lists for part in content if part["type"] == kind]


def told(request):
    """Everything after the system prompt, as text."""
    return "\n".join(parts(request, "text")[1:])


def call(name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": "x", "type": "function", "function": {"name": name, "arguments": text}}


class ScriptedModel(ThreadingHTTPServer):
    """Gives its `replies` in order, and repeats the last. It answers probes by itself.

    A reply is a (tool, arguments) pair, a message, an HTTP status, a (status, headers) pair, raw
    bytes, or a function of the request that returns one of those.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.keys = [], [], []
        self.refuses = lambda request: None  # gives the message of a 400
        self.drops, self.context = (), 10**6  # both in silence

    def count(self, request):
        tools = "" if "tools" in self.drops else json.dumps(request.get("tools", ""))
        words = len(re.findall(r"\w+|[^\w\s]{1,3}", " ".join([*parts(request, "text"), tools])))
        pictures = 0 if "pictures" in self.drops else len(parts(request, "image_url"))
        return min(words + PICTURE_TOKENS * pictures, self.context)

    def reply_to(self, request, key):
        if parts(request, "text")[-1].endswith(("Say OK.", "Now call stop.")):
            return STOP if "tools" in request else {"role": "assistant", "content": "OK"}
        self.requests.append(request)
        self.keys.append(key)
        reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        return reply(request) if callable(reply) else reply


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, key = self.server, self.headers["Authorization"]
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if refusal := server.refuses(request):
            return self.send(400, {"error": {"message": refusal}})
        match reply := server.reply_to(request, key):
            case int() | (int(), _):
                status, headers = (reply, {}) if isinstance(reply, int) else reply
                return self.send(status, {"error": {"message": f"no: {key}"}}, headers)
            case bytes():
                return self.send(200, reply)
            case (name, arguments) if "tools" in request:
                reply = {
                    "role": "assistant",
                    "content": None,
                    "tool_calls": [call(name, arguments)],
                }
            case (name, arguments):
                decision = {"reason": "Because.", "call": {"tool": name, "arguments": arguments}}
                reply = {"role": "assistant", "content": json.dumps(decision)}
        usage = {"prompt_tokens": server.count(request), "completion_tokens": 50}
        return self.send(200, {"choices": [{"message": reply}], "usage": usage})

    def send(self, status, body, headers=()):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        own = {"Content-Type": "application/json", "Content-Length": str(len(content))}
        for name, value in (own | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
