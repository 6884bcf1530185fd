"""Driving a robot from outside: MCP, the terminal and Python."""

import asyncio
import base64
import json
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager

import numpy as np
import pytest
from browsing import until
from commands import EVOLIFE, assert_one_message, evolife, interruptible
from mcp import Client, StdioServerParameters
from worlds import FLAT, flat

from evolife import jpeg
from evolife.agent.results import Result
from evolife.agent.tools import TOOLS
from evolife.cancel import Cancel
from evolife.console.client import connect
from evolife.console.server import Console
from evolife.errors import Failure, InputError
from evolife.sim.live import LiveRobot
from evolife.sim.session import simulate

OWN_TOOLS = '''
from evolife.agent.results import Result

def honk(work, times: int = 1):
    """Sound the horn."""
    print("A tool may print.")
    return Result("Honk! " * times)

TOOLS = [honk]
'''


@pytest.fixture
def running(config, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with (
        LiveRobot(flat(), config(), 4.0, simulated_person=False) as robot,
        Console(robot) as console,
    ):
        yield robot, console.link


@asynccontextmanager
async def mcp(folder, *arguments):
    command = {"command": EVOLIFE[0], "args": [*EVOLIFE[1:], "mcp", *arguments]}
    async with Client(
        StdioServerParameters(**command, cwd=folder, env={"HOME": str(folder)})
    ) as client:
        yield client


def text_of(result):
    return "\n".join(part.text for part in result.content if part.type == "text")


def test_the_sdks_client_completes_an_episode_and_sees_no_target(folder):
    (folder / "flat.yaml").write_text(FLAT.replace("kind: desk,", "kind: desk, name: target#9,"))
    tasks = [
        {"text": "Find the cabinet", "targets": ["cabinet"]},
        {"text": "Find the desk", "targets": ["target#9"]},
    ]
    episode = {"id": "e", "world": "flat.yaml", "start": [1.5, 2, 0], "tasks": tasks}
    (folder / "episodes.jsonl").write_text(json.dumps(episode))

    async def play():
        async with mcp(folder, "--episodes", "episodes.jsonl", "--out", "out") as client:
            assert [t.name for t in (await client.list_tools()).tools] == ["start_task", *TOOLS]
            result = await client.call_tool("start_task")
            [picture] = [part for part in result.content if part.type == "image"]
            assert jpeg.decode(base64.b64decode(picture.data)).shape == (480, 640, 3)
            seen = text_of(result)
            while goal := re.search(r"Your new task: Find the (\w+)", text_of(result)):
                seen += text_of(await client.call_tool("observe", {"views": "around"}))
                thing = re.findall(rf'(O\d+) "{goal[1]}"', seen)[-1]
                seen += text_of(await client.call_tool("navigate_object", {"object": thing}))
                result = await client.call_tool("stop", {"summary": "Here."})
            assert "SR 100" in text_of(result) and "target#9" not in seen
            assert (await client.call_tool("observe")).is_error

    asyncio.run(play())
    line = json.loads((folder / "out/results.jsonl").read_text())
    assert line["planner"] == "client" and [task["decisions"] for task in line["tasks"]] == [3, 3]


def test_a_world_over_mcp_keeps_its_budget_and_takes_whole_tasks(folder):
    (folder / "own.py").write_text(OWN_TOOLS)

    async def drive():
        options = (
            "--world",
            "flat.yaml",
            "--memory",
            "m.db",
            "--max-decisions",
            "4",
            "--tools",
            "own.py",
        )
        async with mcp(folder, *options) as client:
            assert "Honk! Honk!" in text_of(await client.call_tool("honk", {"times": 2}))
            for tool, arguments in (("fly", {}), ("step", {"moves": ["up"]})):
                assert (await client.call_tool(tool, arguments)).is_error
            assert "out_of_decisions" in text_of(await client.call_tool("observe"))
            assert "Start another" in text_of(await client.call_tool("observe"))
            done = await client.call_tool("run_task", {"text": "Go to the cabinet"})
            assert "[success] I am at the cabinet." in text_of(done)

    asyncio.run(drive())


def test_a_cancelled_mcp_call_stops_a_running_robot(running, folder):
    robot, _ = running

    async def drive():
        async with mcp(folder, "--link", "here") as client:
            moving = asyncio.create_task(client.call_tool("step", {"moves": ["forward"] * 8}))
            await asyncio.to_thread(until, lambda: robot.simulator.driven > 0.1)
            moving.cancel()
            await asyncio.to_thread(until, lambda: not robot.busy)

    asyncio.run(drive())
    assert robot.simulator.driven < 1.5


def test_one_client_drives_and_halts_and_zones_bind_it(running):
    robot, link = running
    with connect(link) as one, connect(link) as other, ThreadPoolExecutor(1) as pool:
        one.start("Stay in")
        with pytest.raises(Failure, match="Someone else is driving"):
            other.call("observe")
        robot.services.memory.keep_out(
            "ahead", np.array([[0.8, -1], [1.5, -1], [1.5, 1], [0.8, 1]])
        )
        assert one.call("step", moves=["forward"] * 6).status == "blocked"
        turning = pool.submit(one.call, "observe", views="around")
        until(lambda: abs(robot.simulator.true_pose.yaw) > 0.2)
        other.halt()
        assert (turning.result().status, turning.result().ended) == ("halted", True)
        with pytest.raises(Failure, match="halted"):
            other.call("observe")
        other.halt(False)
        with pytest.raises(Failure, match="Your task is over"):
            one.call("step", moves=["forward"])
        assert other.call("observe").status == "ok" and robot.simulator.driven == 0


def test_a_queued_task_is_held_when_one_from_elsewhere_is_cancelled(running):
    robot, link = running
    with connect(link) as client, ThreadPoolExecutor(1) as pool:
        pool.submit(robot.run, "Go to room 12", b"", "", Cancel(), print)
        until(lambda: robot.question.id)
        queued = client.queue.submit("Go to the cabinet")
        time.sleep(0.2)
        robot.cancel()
        until(lambda: client.queue.progress(queued).state != "waiting")
        assert client.queue.progress(queued).state == "held"


def test_a_call_that_is_cancelled_before_it_has_the_robot_never_runs(running):
    robot, link = running
    with connect(link) as one, connect(link) as other, ThreadPoolExecutor(1) as pool:
        other.start("Stay")
        late = pool.submit(one.call, "step", moves=["forward"])
        time.sleep(0.4)
        one.cancel()
        other.cancel()
        assert isinstance(late.exception(), Failure) and robot.simulator.driven == 0


def test_the_terminal_follows_a_task_and_answers_its_question(running, folder):
    answers = "Bear left for 4 metres, then go right for 4 metres, then right again.\n" * 3
    done = evolife("task", "Go to room 12", cwd=folder, input=answers)
    assert done.returncode == 0 and "The robot asks: Could you" in done.stderr
    assert "Bear left" in done.stdout and "Done. I am at room 12." in done.stdout


def test_ctrl_c_cancels_the_task(running):
    robot, _ = running
    options = {"stdin": subprocess.DEVNULL, "preexec_fn": interruptible}
    with subprocess.Popen([*EVOLIFE, "task", "Go to room 12"], **options) as command:
        until(lambda: robot.question.id)
        command.send_signal(signal.SIGINT)
    until(lambda: not robot.busy and not robot.question.id, 5)
    assert command.returncode == 130


def test_tools_from_the_terminal_share_their_ids_and_save_pictures(running, folder):
    robot, _ = running
    look = evolife("tool", "observe", cwd=folder)
    assert jpeg.decode(next((folder / "runs/tool").glob("*.jpg")).read_bytes()).shape[1] == 640
    candidate = re.search(r"C\d+", look.stdout)[0]
    moved = evolife(
        "tool", "navigate_candidate", f"candidate={candidate}", "at_most=0.8", cwd=folder
    )
    assert moved.returncode == 0 and robot.simulator.driven > 0.3
    assert evolife("tool", "step", "moves=left,up", cwd=folder).returncode == 2
    assert evolife("tool", "stop", "summary=Enough", cwd=folder).returncode == 0
    until(lambda: not robot.busy, 5)


def test_a_command_never_guesses_which_robot_is_meant(running, config, folder):
    second = LiveRobot(flat(), config(memory=str(folder / "other.db")))
    with second, Console(second), pytest.raises(InputError, match="Several robots"):
        connect()
    connect()
    assert_one_message(
        evolife("task", "Go", cwd=folder, env={"HOME": str(folder / "x")}), "No robot"
    )


def test_serve_prints_its_link_and_ends_cleanly(folder):
    command = [*EVOLIFE, "serve", "--world", "flat.yaml", "--port", "0", "--speed", "50"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(["env", f"HOME={folder}", *command], cwd=folder, **pipes) as server:
        try:
            with connect(server.stdout.readline().split()[-1]) as robot:
                assert robot.task("Go to the cabinet").status == "success"
        finally:
            time.sleep(0.1)
            server.terminate()
        assert server.wait(20) == 0 and not server.stderr.read()


def test_python_drives_a_simulated_robot_with_a_tool_of_its_own(folder):
    def odometer(work) -> Result:
        """How far you have driven in this task."""
        return Result(f"{work.driven:.1f} m")

    with simulate(folder / "flat.yaml", folder, [odometer], meaning_model="") as robot:
        robot.call("step", moves=["forward"] * 2)
        assert robot.call("odometer").text == "0.5 m"
        assert robot.task("Go to the bed").status == "success"
    with pytest.raises(InputError, match="name of its own"):
        simulate(folder / "flat.yaml", folder, [TOOLS["stop"].function], meaning_model="")
