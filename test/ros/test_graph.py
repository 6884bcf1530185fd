"""The six nodes, the simulator and the Nav2 stand-in, as processes that talk over DDS."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from commands import interruptible
from geometry_msgs.msg import PoseArray
from scenarios import (
    assert_stands_still,
    halt_and_release,
    refuse_cancel_and_finish_tasks,
    wait_for_motion,
)
from worlds import FLAT, ROOT, flat

from evolife.cancel import Cancel
from evolife.config import Config
from evolife.errors import Failure, InputError
from evolife.geometry import Pose
from evolife.memory.records import Event, Fact, Query
from evolife_ros import graph, interfaces
from evolife_ros.action import Task
from evolife_ros.calls import wait_until
from evolife_ros.clients import remote
from evolife_ros.hearing import DEAF
from evolife_ros.msg import Answer, Pulse, Question
from evolife_ros.node import LATCHED
from evolife_ros.peers import PULSE_QOS
from standalone.launcher import launch


def demo(*arguments):
    command = [sys.executable, "-m", "standalone.demo", *map(str, arguments)]
    return subprocess.Popen(
        command,
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=interruptible,
    )


def nodes_of(folder):
    found = subprocess.run(["pgrep", "-f", f"params-file {folder}"], capture_output=True, text=True)
    return found.stdout.split()


def test_the_two_day_story(tmp_path):
    with demo("--out", tmp_path) as process:
        output, _ = process.communicate(timeout=900)
    assert process.returncode == 0, output
    rows = json.loads((tmp_path / "summary.json").read_text())
    assert [(row["day"], row["success"]) for row in rows] == [(1, True), (1, True), (2, True)]
    assert [row["questions"] for row in rows[1:]] == [1, 0]
    assert rows[2]["spl"] >= 85
    assert nodes_of(tmp_path) == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_demo(tmp_path, ending):
    (tmp_path / "flat.yaml").write_text(FLAT)
    story = tmp_path / "story.yaml"
    story.write_text("visits: [{day: 1, world: flat.yaml, tasks: [{text: Find the plant}]}]")
    with demo("--out", tmp_path, "--story", story) as process:
        next(line for line in process.stdout if "ask_human" in line)
        assert len(nodes_of(tmp_path)) == 8
        process.send_signal(ending)
        output, _ = process.communicate(timeout=60)
    assert "Traceback" not in output
    wait_until(
        lambda: not nodes_of(tmp_path), "the nodes to end", 0 if ending == signal.SIGINT else 10
    )


def test_tasks_are_refused_cancelled_and_ended_by_shutdown(start):
    running, stage = start()
    refuse_cancel_and_finish_tasks(stage)
    halt_and_release(running.node, stage)

    stage.simulator.take_track()
    stage.task.send(Task.Goal(text="Find the plant"))
    wait_for_motion(stage)
    running.processes["motion"].terminate()
    assert running.processes["motion"].wait(10) == 0
    assert_stands_still(stage)


def test_the_llm_planner_drives_over_dds(start, model):
    model.replies = [
        ("localize_object", {"picture": "V1", "label": "cupboard", "box": [248, 214, 392, 368]}),
        ("observe_map", {}),
        ("step", {"moves": ["forward", "forward", "back"]}),
        ("navigate_object", {"object": "O1"}),
        ("remember_place", {"label": "tea corner", "object": "O1"}),
        ("recall", {"query": "tea"}),
        ("stop", {"summary": "Here."}),
    ]
    llm = {"planner__name": "llm", "planner__model": "m", "planner__base_url": model.url}
    _, stage = start(detector="none", **llm)
    outcome = stage.task.run("Go to the cupboard", cancel=Cancel())
    records = map(json.loads, Path(outcome.trace, "trace.jsonl").read_text().splitlines())
    assert [r["status"] for r in records if r["kind"] == "decision"] == ["ok"] * 8
    assert stage.simulator.take_track()[-1][0] > 3.3


def test_memory_keeps_facts_rules_and_barriers_over_dds(start):
    running, stage = start()
    node, barriers = running.node, []
    memory = remote(node, "memory", interfaces.MEMORY)
    node.create_subscription(PoseArray, graph.BARRIERS, barriers.append, LATCHED)
    for text in ("Go to the desk", "No, the red mug belongs in the hall."):
        assert stage.task.run(text, cancel=Cancel()).status == "success"
    memory.tell(Fact("blue mug", "in", "hall"), True, Pose())
    [rule] = memory.recall(Query("green mug")).rules
    assert (rule.value, len(rule.cites)) == ("hall", 2)

    scene = memory.recall(Query("desk", "scenes")).scenes[0]
    assert "desk" in memory.scene(scene.id).objects
    assert memory.picture(f"S{scene.id}").startswith(b"\xff\xd8")
    memory.forget(f"S{scene.id}")
    with pytest.raises(Failure) as forgotten:
        memory.scene(scene.id)
    assert forgotten.value.status == "not_found"
    with pytest.raises(Failure, match="no saved site"):
        memory.you_are_here("attic", [])

    memory.record(Event("blocked", "door", "", "blocked", Pose(9, 4)))
    wait_until(lambda: barriers, "the barrier")
    assert [(pose.position.x, pose.position.y) for pose in barriers[-1].poses] == [(9, 4)]


def test_help_waits_for_the_right_answer_and_no_longer_than_its_limit(tmp_path):
    with launch(flat(), Config(), tmp_path, 1, names=["help"]) as running:
        node = running.node
        ask = remote(node, "help", interfaces.HELP).ask
        answers = node.create_publisher(Answer, graph.ANSWER, 10)

        def reply(question):
            if question.text == "Which way?":
                answers.publish(Answer(id=question.id - 1, text="Too late."))
                answers.publish(Answer(id=question.id, text="Left."))

        node.create_subscription(Question, graph.QUESTION, reply, LATCHED)
        with pytest.raises(Failure) as silence:
            ask("Anyone?", 0.2)
        assert silence.value.status == "no_answer"
        wait_until(answers.get_subscription_count, "the help node to listen")
        assert ask("Which way?", 20) == "Left."


def test_a_node_that_hears_none_of_the_others_says_so_and_exits(tmp_path):
    with launch(flat(), Config(), tmp_path, 0, names=["help"]) as running:
        running.node.create_publisher(Pulse, graph.PULSE, PULSE_QOS)
        wait_until(lambda: running.node.peers.latest("help").trouble == DEAF, "its complaint")
        assert running.processes["help"].wait(30) == 1
    assert DEAF in (tmp_path / "help.log").read_text()


def test_a_node_that_cannot_start_says_why(config, tmp_path):
    (tmp_path / "memory.db").write_text("Not a database, but somebody's notes.")
    with (
        pytest.raises(InputError, match=r"memory node did not start: .* is not an EvoLife memory"),
        launch(flat(), config(), tmp_path, 1, names=["memory", "help"]),
    ):
        pass
    assert nodes_of(tmp_path) == []
