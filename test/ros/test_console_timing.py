"""The console's figures: make test ARGS="-m timing -s". The browser's own work is not counted."""

import json
import subprocess
import time
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from browsing import chromium, expect, opened
from commands import EVOLIFE

from evolife.cli.running import world_at
from evolife.console.client import connect
from evolife_ros.graph import CONSOLE
from standalone.launcher import launch
from standalone.programs import EMBEDDED

pytestmark = pytest.mark.timing
SECONDS = 15
NOTE_QUESTIONS = """() => new MutationObserver(() => {
    if (document.getElementById("question-text").textContent) window.shown = Date.now() / 1000;
}).observe(document.getElementById("question-text"), {childList: true})"""


@contextmanager
def served(config, folder):
    command = ["env", f"HOME={folder}", *EVOLIFE, "serve", "--port", "0", "--out", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1], [server]
        finally:
            server.terminate()


@contextmanager
def on_ros(config, folder):
    with launch(world_at(None), config, folder, 1, (*EMBEDDED, CONSOLE), person=False) as running:
        [link] = [w for w in (folder / "console.log").read_text().split() if w.startswith("http")]
        yield link, running.processes.values()


def share_of_a_core(processes):
    def used():
        return sum(sum(psutil.Process(one.pid).cpu_times()[:2]) for one in processes)

    before = used()
    time.sleep(SECONDS)
    return (used() - before) / SECONDS


@pytest.mark.parametrize("start", [served, on_ros])
def test_five_pages_cost_little_and_a_question_shows_at_once(start, config, tmp_path):
    with (
        start(config(), tmp_path) as (link, processes),
        chromium() as browser,
        ExitStack() as stack,
    ):
        robot = stack.enter_context(connect(link))
        robot.call("observe", views="around")  # so that it is busy, when pages are fed fastest
        alone = share_of_a_core(processes)
        page, *_ = [stack.enter_context(opened(browser, link)) for _ in range(5)]
        watched, delays = share_of_a_core(processes), []
        page.evaluate(NOTE_QUESTIONS)
        for n in range(10):
            page.evaluate("""() => { const wait = setInterval(() => {
                if (document.getElementById("question").hidden) return;
                clearInterval(wait);
                document.getElementById("answer").value = "Yes";
                document.getElementById("answer-form").requestSubmit();
            }, 400); }""")
            robot.call("ask_human", question=f"Question {n}?")
            lines = next((tmp_path / "traces").glob("*/trace.jsonl")).read_text().splitlines()
            delays.append(page.evaluate("window.shown") - json.loads(lines[-2])["time"])
            expect(page.locator("#question")).to_be_hidden()
    print(
        f"\nPages: {watched - alone:.1%} of a core. Slowest question: {1000 * max(delays):.0f} ms."
    )
    assert watched - alone < 0.1 and 0 < max(delays) < 0.3
