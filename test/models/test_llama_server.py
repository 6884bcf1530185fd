"""The protocol, against a real server. These models are too small to plan."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from worlds import ROOT, flat

from evolife.agent.llm import probing
from evolife.agent.llm.probing import abilities_of
from evolife.agent.llm.transcript import tokens
from evolife.agent.tools import TOOLS
from evolife.agent.trace import read_decisions
from evolife.cancel import Cancel
from evolife.config import PlannerConfig
from evolife.errors import Failure

pytestmark = pytest.mark.models
LLAMA = ROOT / ".llama"


@contextmanager
def llama_server(model, *options):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [LLAMA / "bin/llama-server", "-m", LLAMA / f"{model}.gguf", "--host", "127.0.0.1"]
    command += ["--port", str(port), "--offline", "-np", "1", "--temp", "0", "--no-op-offload"]
    command += ["--threads", os.environ.get("OMP_NUM_THREADS", "-1"), *options]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["env", "-u", "LD_LIBRARY_PATH", *command], **quiet) as server:
        try:
            while True:
                assert server.poll() is None
                try:
                    if requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok:
                        break
                except requests.ConnectionError:
                    pass
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def run(wake, url, decisions):
    named = {"planner__name": "llm", "planner__model": "smol", "planner__base_url": url}
    limits = {"planner__timeout": 600, "planner__reply_tokens": 400, "budget__decisions": decisions}
    outcome = wake(flat(), **named, **limits).agent.run("Go to the cabinet")
    assert outcome.status in ("success", "gave_up", "out_of_decisions"), outcome.summary
    made = read_decisions(Path(outcome.trace))[1:]
    assert all(one["tool"] in TOOLS and one["usage"]["tokens_out"] for one in made), made
    config = PlannerConfig(name="llm", model="smol", base_url=url, timeout=600, reply_tokens=400)
    return abilities_of(config, Cancel()), made[0]["usage"]["tokens_in"]


def test_a_text_model_whose_template_drops_tools(wake):
    with llama_server("text", "-c", "8192") as url:
        abilities, prompt_tokens = run(wake, url, decisions=2)
        assert (abilities.style, abilities.pictures) == (
            "schema",
            0,
        ) and 1500 < prompt_tokens < 6000
        text = (ROOT / "evolife/agent/llm/prompt.md").read_text() + 'C12: 3.4 m to drive, "廊下"'
        real = len(requests.post(f"{url[:-3]}/tokenize", json={"content": text}).json()["tokens"])
        assert 0.9 * real < tokens(text) < 1.2 * real


def test_a_vision_model_is_sent_pictures(wake, monkeypatch):
    monkeypatch.setattr(probing, "MOST_TOKENS", 0)  # the other two test the probe of the context
    with llama_server("vision", "-c", "8192", "--mmproj", LLAMA / "projector.gguf") as url:
        assert run(wake, url, decisions=1)[0].pictures == 4


def test_a_small_context_and_a_wrong_key_are_named(monkeypatch):
    with llama_server("text", "-c", "2048", "--api-key", "right") as url:
        for key, cause in (("wrong", "refused the key"), ("right", "-c for llama-server")):
            monkeypatch.setenv("OPENAI_API_KEY", key)
            with pytest.raises(Failure, match=cause):
                abilities_of(PlannerConfig(name="llm", model="smol", base_url=url), Cancel())
