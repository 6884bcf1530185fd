"""An operator at the console, in headless Chromium. One story is played with and without ROS."""

import json
import shutil
import time
from contextlib import contextmanager

import numpy as np
import pytest
from cards import LOOK, library
from playwright.sync_api import expect, sync_playwright
from worlds import world_of

from evolife.cancel import Cancel
from evolife.waypoints.goals import Goal

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
MARKUP = '<img src=x onerror="document.title=1">'
expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    found = [*filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))]
    if not found:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found[0], args=QUIET)


@contextmanager
def opened(browser, link, **options):
    with browser.new_context(**options) as context:
        page, errors, elsewhere = context.new_page(), [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda r: r.url.startswith((link, "data:")) or elsewhere.append(r.url))
        page.goto(link)
        expect(page.locator("#map image")).to_be_attached()
        yield page
        assert not errors and not elsewhere


def click(page, name, within=None):
    (within or page).get_by_role("button", name=name, exact=True).click()


def give(page, text):
    page.get_by_role("tab", name="Task").click()
    page.get_by_role("textbox", name="Task").fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_role("textbox", name="Task")).to_have_value("")


def until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def operate(page, driven):
    """In the flat, with nobody else to answer. `driven` gives the true metres so far."""
    give(page, "Go to room 12")
    expect(page.locator("#question-text")).to_contain_text("the way to room 12")
    expect(page.locator("#question-picture")).to_have_js_property("naturalWidth", 320)
    give(page, "Go to the desk")
    page.get_by_label("Your answer").fill(f"Bear left for 4 metres, then go right. {MARKUP}")
    page.keyboard.press("Enter")
    expect(page.locator("#steps")).to_contain_text("Bear left for 4 metres")
    expect(page.locator("#steps")).to_contain_text("It lies the way that I was told.")

    until(lambda: driven() > 0.3)
    click(page, "Halt")
    expect(page.locator("#state")).to_have_text("Halted")
    expect(page.locator("#current")).to_contain_text("Not done. The robot is halted.")
    expect(page.locator("#queue")).to_contain_text("Held")
    time.sleep(0.5)
    halted_at = driven()
    click(page, "Release")
    expect(page.locator("#state")).to_have_text("Ready")
    time.sleep(1)
    assert driven() == pytest.approx(halted_at, abs=0.01) and halted_at < 3.5

    click(page, "Remove")
    give(page, "This is the Den")
    expect(page.locator("#current")).to_contain_text("Done. Saved")
    page.get_by_role("tab", name="Memory").click()
    page.get_by_label("Search memory").fill("Where did you last see the den?")
    page.keyboard.press("Enter")
    click(page, "Rename", page.locator("#entries li", has_text="Place").filter(has_text="Den"))
    page.locator("#dialog-text").fill(f"Den {MARKUP}")
    page.keyboard.press("Enter")
    expect(page.locator("#entries strong").first).to_have_text(f"Den {MARKUP}")
    expect(page.locator("#map text.place", has_text="Den <img")).to_be_attached()
    assert page.title() == "EvoLife" and not page.locator("img[src=x]").count()


def save_a_zone_in_a_bare_hall(wake, folder):
    """The world, in which a robot cannot tell two opposite corners apart."""
    world = world_of("{start: {at: [1, 1]}, rooms: [{name: Hall, box: [0, 0, 10, 5]}]}")
    robot = wake(world, detector="none")
    robot.services.motion.go_to(Goal(np.array([[7.5, 3.0]])), 20, Cancel())
    robot.memory.keep_out("mat", np.array([[5, 0], [6, 0], [6, 1], [5, 1]], float))
    robot.agent.run("This is the corner")
    wake(world, memory=str(folder / "unused.db"))  # which closes the file
    return world


def lift_unplaced_zones(page):
    notice = page.locator("#unplaced")
    expect(notice).to_be_visible()
    click(page, "This is a new building", notice)
    click(page, "None is here", page.locator("#dialog"))
    expect(notice).to_be_hidden()


def manage_skills(page):
    """Imports a library, sees a card used, and goes back to none."""
    page.get_by_role("tab", name="Skills").click()
    expect(page.locator("#skills-note")).to_contain_text("no skills yet")
    text = library(LOOK | {"purpose": MARKUP}).model_dump_json()
    for name, content, said in (("bad.json", text[:30], "damaged"), ("a.json", text, "version 1")):
        file = {"name": name, "mimeType": "application/json", "buffer": content.encode()}
        page.get_by_label("Library file").set_input_files(file)
        expect(page.locator("#toast")).to_contain_text(said)
    expect(page.locator("#cards")).to_contain_text(MARKUP)
    give(page, "Go to the cabinet")
    expect(page.locator("#current")).to_contain_text("Done. I am at the cabinet")
    expect(page.locator("#steps")).to_contain_text("recall cabinet · look")

    page.get_by_role("tab", name="Skills").click()
    expect(page.locator("#cards")).to_contain_text("Runs: 1.")
    click(page, "Changes")
    expect(page.locator("#versions")).to_contain_text("+  Hands back if: goal_known")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert json.loads(download.value.path().read_text()) == json.loads(text)
    click(page, "Go back to this")
    click(page, "Go back", page.locator("#dialog"))
    expect(page.locator("#versions")).to_contain_text("Rolled back to version 0")
    expect(page.locator("#cards li")).to_have_count(0)
