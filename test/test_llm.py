import base64
import json
import re
import threading
from pathlib import Path

import pytest
from worlds import flat

from evolife import jpeg
from evolife.agent.tools import TOOLS
from evolife.cancel import Cancel

STOP = ("stop", {"summary": "Here."})


@pytest.fixture
def robot(wake, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    return wake(flat(), planner__name="llm", planner__model="m", planner__base_url=model.url)


def parts(request, kind):
    contents = [m["content"] for m in request["messages"] if isinstance(m["content"], list)]
    return [part[kind] for content in contents for part in content if part["type"] == kind]


def told(request):
    """Everything after the system prompt, as text."""
    tool_results = [m["content"] for m in request["messages"] if m["role"] == "tool"]
    return "\n".join(parts(request, "text") + tool_results)


def test_a_model_drives_the_robot_by_what_it_is_shown(robot, model):
    def go(request):
        return "navigate_object", {"object": re.search(r'(O\d+) "cabinet"', told(request))[1]}

    model.replies = [("observe", {"views": "around", "reason": "To see."}), go, STOP]
    reports = []
    outcome = robot.agent.run("Go to the cupboard", report=reports.append)
    assert (outcome.status, outcome.decisions, reports[0].reason) == ("success", 3, "To see.")
    assert robot.simulator.true_pose.x > 3.3

    request = model.requests[1]
    assert (request["model"], model.keys[1]) == ("m", "Bearer sk-secret")
    assert [tool["function"]["name"] for tool in request["tools"]] == list(TOOLS)
    *_, call, result, pictures = request["messages"]
    assert result["tool_call_id"] == call["tool_calls"][0]["id"]
    assert isinstance(result["content"], str) and pictures["role"] == "user"
    urls = [image["url"] for image in parts(request, "image_url")]
    shapes = [jpeg.decode(base64.b64decode(url.partition(",")[2])).shape for url in urls]
    assert shapes == [(480, 640, 3)] * 4


@pytest.mark.parametrize(
    ("reply", "correction"),
    [
        ({"role": "assistant", "content": "I would go left."}, "no tool call"),
        (b'{"choices": []}', "no tool call"),
        (b"<html>", "no tool call"),
        (("observe", '{"views": '), "not a JSON object"),
        (("observe", "[1]"), "not a JSON object"),
        (("fly", {}), "no such tool"),
        (("navigate_candidate", {"candidate": "C99"}), "not a current candidate"),
    ],
)
def test_a_bad_reply_is_corrected_and_the_task_goes_on(robot, model, reply, correction):
    model.replies = [reply, STOP]
    assert robot.agent.run("Stay").status == "success"
    assert correction in told(model.requests[1])


def test_a_model_that_never_calls_a_tool_fails_the_task(robot, model):
    model.replies = [{"role": "assistant", "content": "Hmm."}]
    outcome = robot.agent.run("Stay")
    assert (outcome.status, len(model.requests)) == ("invalid", 5)


@pytest.mark.parametrize("status", [400, 401])
def test_a_refusal_ends_the_task_and_never_shows_the_key(robot, model, status):
    model.replies = [status]
    outcome = robot.agent.run("Stay")
    assert (outcome.status, len(model.requests)) == ("unavailable", 1)
    assert "sk-secret" not in outcome.summary + Path(outcome.trace, "trace.jsonl").read_text()


def test_cancel_works_during_a_model_call(robot, model):
    cancel, over = Cancel(), threading.Event()

    def hang(request):
        cancel.request()
        over.wait(30)
        return "step", {"moves": ["forward"]}

    model.replies = [hang]
    assert robot.agent.run("Stay", cancel=cancel).status == "cancelled"
    over.set()
    assert len(robot.simulator.take_track()) == 1


def test_the_prompt_stays_bounded_and_keeps_whole_pairs(robot, model):
    model.replies = [
        ("ask_human", {"question": "Where is the bed?"}),
        *[("observe", {})] * 70,
        STOP,
    ]
    robot.agent.run("Wait")
    sizes = [len(json.dumps([told(request)])) for request in model.requests]
    assert max(sizes[50:]) <= 1.1 * sizes[35]
    last = model.requests[-1]
    assert len(parts(last, "image_url")) == 1
    assert "room 12" in told(last)
    roles = [message["role"] for message in last["messages"]]
    assert roles == ["system", "user", *["assistant", "tool"] * roles.count("tool"), "user"]


def test_a_picture_goal_is_shown_and_tokens_are_priced(wake, model):
    llm = {"planner__name": "llm", "planner__model": "m", "planner__base_url": model.url}
    robot = wake(flat(), planner__price_in=2, planner__price_out=10, ask_people=False, **llm)
    model.replies = [("observe", {}), STOP]
    outcome = robot.agent.run("Find this", picture=b"a picture")
    assert (outcome.tokens, outcome.cost) == (2100, pytest.approx(0.005))
    assert parts(model.requests[1], "image_url")[0]["url"] == jpeg.data_url(b"a picture")
    assert "ask_human" not in [tool["function"]["name"] for tool in model.requests[0]["tools"]]
