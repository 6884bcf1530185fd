import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
from commands import EVOLIFE, assert_one_message, evolife, interruptible
from distributed import LocalCluster
from worlds import FLAT

from evolife.bench import job as job_module
from evolife.bench.episodes import load_episodes
from evolife.bench.job import Finished, Job, Setup, run_job
from evolife.bench.workers import locally
from evolife.config import Config
from evolife.errors import InputError

BENCH = ["bench", "episodes", "episodes.jsonl", "--revisit"]
EPISODES = [
    {"id": name, "world": "flat.yaml", "start": [2, 2.5, 1], "restart": [3, 3, -2], "tasks": tasks}
    for name, tasks in {
        "../object": [{"text": "Find the bench.", "targets": ["bench"]}],
        "<b>sequence": [
            {"text": "Find the desk.", "targets": ["desk"]},
            {"text": "Find the cabinet.", "targets": ["laptop"]},
        ],
        "stages": [
            {"text": "Go to the cabinet, then the desk.", "stages": [["cabinet"], ["desk"]]}
        ],
    }.items()
]


def write(folder, episodes=EPISODES):
    (folder / "flat.yaml").write_text(FLAT)
    (folder / "episodes.jsonl").write_text("".join(json.dumps(one) + "\n" for one in episodes))
    return folder / "episodes.jsonl"


def results(out):
    lines = [json.loads(line) for line in (out / "results.jsonl").read_text().splitlines()]
    for task in (task for line in lines for task in line["tasks"]):
        del task["seconds"]
    return lines


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("bench")).parent
    done = evolife(*BENCH, "--out", "out", "--jobs", 2, "--json", cwd=folder)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == json.loads((folder / "out/summary.json").read_text())
    return folder / "out"


def test_a_run_writes_results_a_summary_and_a_report(reference):
    lines = results(reference)
    assert [(line["id"], line["visit"]) for line in lines] == [
        (episode["id"], visit) for episode in EPISODES for visit in (1, 2)
    ]
    first, second = lines[:2]
    assert (first["guide"], second["guide"], second["tasks"][0]["questions"]) == ("full", "off", 0)
    assert (first["planner"], first["detector"], first["radius"]) == ("builtin", "labels", 1)
    assert second["tasks"][0]["path"][0] == [3, 3]
    found, mistaken = lines[2]["tasks"]
    assert found["path"][-1] == mistaken["path"][0]
    assert (mistaken["stopped"], mistaken["success"]) == (True, False)
    assert [stage["success"] for stage in lines[4]["tasks"][0]["stages"]] == [True, True]

    guided, _ = json.loads((reference / "summary.json").read_text())
    assert (guided["tasks"], guided["sr"], guided["episode_sr"]) == (4, 75, 66.67)
    assert guided["isr"] == guided["csr"] == pytest.approx(250 / 3, abs=0.01)
    assert sum(guided["failures"].values()) == 1
    page = (reference / "report.html").read_text()
    assert page.count("<polyline") == 8 and "<b>sequence" not in page
    assert len(list(reference.glob("traces/*/*/trace.jsonl"))) == 8


def test_an_interrupted_run_resumes_to_the_same_results(reference, tmp_path):
    write(tmp_path)
    file = tmp_path / "out/results.jsonl"
    command = [*EVOLIFE, *BENCH, "--out", "out", "--jobs", "1"]
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=interruptible
    ) as run:
        while run.poll() is None and not (file.exists() and file.stat().st_size):
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate()[1]
    kept = file.read_text()
    assert 0 < kept.count("\n") < 6
    file.write_text(kept + '{"id": "cut sh')

    other = evolife(*BENCH, "--out", "out", "--guide", "off", cwd=tmp_path)
    assert_one_message(other, "other episodes, settings")
    assert evolife(*BENCH, "--out", "out", "--jobs", 1, cwd=tmp_path).returncode == 0
    assert file.read_text().startswith(kept)
    assert results(tmp_path / "out") == results(reference)


def test_a_dask_cluster_gives_the_same_results(reference, tmp_path):
    write(tmp_path)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        done = evolife(*BENCH, "--out", "out", "--dask", cluster.scheduler_address, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert results(tmp_path / "out") == results(reference)


def die_on_the_first(job):
    return os.kill(os.getpid(), signal.SIGKILL) if job.episode.id == "../object" else Finished()


def test_a_crash_fails_its_episode_and_no_other(tmp_path, monkeypatch):
    episodes = load_episodes(write(tmp_path), revisit=False)
    jobs = [Job(episode, Setup(config=Config()), ("guided",)) for episode in episodes]
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.syspath_prepend(Path(__file__).parent)
    monkeypatch.setitem(sys.modules, "test_bench", sys.modules[__name__])
    monkeypatch.setattr(die_on_the_first, "__module__", "test_bench")
    ended = {job.episode.id: done for job, done in locally(die_on_the_first, jobs, 2)}
    assert [ended[episode.id] for episode in episodes] == [None, Finished(), Finished()]

    monkeypatch.setattr(job_module, "_run_task", lambda *_: 1 / 0)
    [line] = run_job(jobs[1]).lines
    assert [(task["success"], task["cause"]) for task in line["tasks"]] == [(False, "crashed")] * 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"start": [1, 2]}, "start"),
        ({"start": [4.6, 2, 0]}, "does not fit"),
        ({"restart": None}, "restart"),
        ({"id": "../object"}, "used twice"),
        ({"world": "gone.yaml"}, "gone.yaml"),
        ({"tasks": [{"text": "", "targets": ["bed"]}]}, "task is empty"),
        ({"tasks": [{"text": "Go", "targets": ["moon"]}]}, "moon"),
        ({"tasks": [{"text": "Go", "targets": [""]}]}, "target"),
        ({"tasks": [{"text": "Go"}]}, "targets"),
        ({"tasks": [{"text": "Go", "targets": ["bed"], "image": "flat.yaml"}]}, "not a picture"),
    ],
)
def test_a_malformed_episode_is_refused_with_its_line(tmp_path, change, cause):
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        load_episodes(write(tmp_path, [EPISODES[0], EPISODES[1] | change]), revisit=True)


def test_a_broken_file_stops_the_run_before_it_starts(tmp_path):
    file = write(tmp_path)
    file.write_text(file.read_text() + '\n{"id": \n')
    assert_one_message(evolife(*BENCH, "--out", "out", cwd=tmp_path), "line 5: not valid JSON")
    assert not (tmp_path / "out").exists()


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    clean = load_episodes(file := write(tmp_path), revisit=True)
    file.write_bytes(file.read_text().replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    assert load_episodes(file, revisit=True) == clean


@pytest.mark.parametrize("text", ["Find the laptop on the desk.", "Find the thing in the picture."])
def test_a_description_or_a_picture_is_found_with_the_guide(tmp_path, text):
    cv2.imwrite(str(tmp_path / "goal.png"), np.zeros((8, 8, 3), np.uint8))
    task = {"text": text, "targets": ["laptop"], "image": "goal.png"}
    [episode] = load_episodes(write(tmp_path, [EPISODES[0] | {"tasks": [task]}]), revisit=False)
    [line] = run_job(Job(episode, Setup(config=Config(detector="labels")), ("guided",))).lines
    assert line["tasks"][0]["success"]


def test_a_suite_runs_alone_guided_and_again(tmp_path):
    done = evolife(
        "bench", "routes", "--tasks", 1, "--max-decisions", 3, "--out", ".", cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    rows = json.loads((tmp_path / "summary.json").read_text())
    assert [(row["condition"], row["guide"], row["tasks"]) for row in rows] == [
        ("alone", "off", 1),
        ("guided", "full", 1),
        ("revisit", "off", 1),
    ]


def test_an_endpoint_that_fails_stops_the_run_and_scores_nothing(tmp_path, model):
    write(tmp_path)
    model.replies = [400]
    llm = ["--planner", "llm", "--model", "m", "--base-url", model.url]
    done = evolife(*BENCH, "--out", "out", "--jobs", 1, *llm, cwd=tmp_path)
    assert done.returncode == 2 and "again to resume" in done.stderr
    assert results(tmp_path / "out") == []
