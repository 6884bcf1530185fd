import json
import re
import shutil
import socket
import subprocess
import sys
import zipfile

import pytest
from commands import assert_one_message, evolife
from worlds import FLAT, ROOT


def test_the_demo_runs_from_a_wheel(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(
        ROOT, source, ignore=shutil.ignore_patterns(".*", "runs", "*.egg-info", "build")
    )
    build = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--quiet", "-w", tmp_path, source]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert "evolife/maps/story.yaml" in wheel.namelist()

    done = evolife("demo", "--out", "out", "--json", cwd=tmp_path / "site")
    assert done.returncode == 0, done.stderr + done.stdout
    rows = json.loads(done.stdout)
    assert rows == json.loads((tmp_path / "site/out/summary.json").read_text())
    assert [(row["day"], row["success"]) for row in rows] == [(1, True), (1, True), (2, True)]
    assert [row["questions"] for row in rows[1:]] == [1, 0]
    assert rows[2]["spl"] >= 85
    page = (tmp_path / "site/out/report.html").read_text()
    assert page.count('class="decision"') == sum(row["decisions"] + 1 for row in rows)
    assert "opened the door" in page
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="(.*?)"', page)
    )


def test_the_story_works_with_another_start_and_other_goals(tmp_path):
    (tmp_path / "story.yaml").write_text(f"""
        visits:
          - day: 1
            world: {ROOT}/maps/office.yaml
            start: {{at: [12.5, 16.2], heading: -150}}
            tasks: [{{text: Go to the printer}}, {{text: Return to room 612, shut: [Room 612]}}]
          - day: 2
            world: {ROOT}/maps/office.yaml
            start: {{at: [18, 13.5], heading: 40}}
            tasks: [{{text: Take me to the print room}}]
        """)
    done = evolife("demo", "--story", "story.yaml", "--json", cwd=tmp_path)
    assert done.returncode == 0, done.stderr + done.stdout
    assert [row["questions"] for row in json.loads(done.stdout)[1:]] == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Go", "--world", "nowhere.yaml"], "nowhere.yaml: No such file"),
        (["  ", "--world", "flat.yaml"], "task is empty"),
        (["Go", "--world", "flat.yaml", "--memory", "flat.yaml"], "not an EvoLife memory"),
        (["Go", "--world", "flat.yaml", "--out", "flat.yaml"], "Cannot write"),
        (["Go", "--planner", "llm"], "needs both its name"),
        (["Go", "--max-metres", "-1"], "budget.metres"),
    ],
)
def test_bad_input_gets_one_message(folder, arguments, cause):
    assert_one_message(evolife("run", *arguments, cwd=folder), cause)
    assert (folder / "flat.yaml").read_text() == FLAT


def test_an_unreachable_endpoint_gets_one_message(folder):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        done = evolife(
            "run", "Go", "--planner", "llm", "--model", "m", "--base-url", url, cwd=folder
        )
    assert_one_message(done, "unreachable")


@pytest.mark.parametrize("library", ["libEGL.so.1", None])
def test_a_missing_system_library_gets_one_message(folder, library):
    if library:  # the loader finds this empty file first
        for name in (library, library.removesuffix(".1")):
            (folder / name).touch()
        env = {"LD_LIBRARY_PATH": str(folder)}
    else:  # EGL is there, and Mesa is not
        env = {"__EGL_VENDOR_LIBRARY_DIRS": str(folder)}
    done = evolife("run", "Go", "--world", "flat.yaml", cwd=folder, env=env)
    assert_one_message(done, "apt-get install")


def test_a_failed_task_exits_with_1_and_its_text_stays_text(folder):
    text = "Find the <script>alert(1)</script> [/bold] \x1b[2J"
    options = ["--world", "flat.yaml", "--max-decisions", 3, "--person", "me"]
    done = evolife("run", text, *options, cwd=folder, input="<b>Left</b>, 2 m.\n")
    assert done.returncode == 1, done.stderr
    assert "\x1b" not in done.stdout + done.stderr
    page = (folder / "runs/run/report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and "&lt;b&gt;Left" in page


@pytest.mark.parametrize(
    ("text", "status"),
    [("Go to the bench, then to the desk", 0), ("Find a unicorn in the study", 1)],
)
def test_the_person_answers_about_the_goal_in_hand(folder, text, status):
    done = evolife("run", text, "--world", "flat.yaml", "--max-decisions", 40, "--json", cwd=folder)
    assert done.returncode == status, done.stdout + done.stderr
    assert json.loads(done.stdout)[0]["checked"] == (status == 0)
