"""An operator at the console, in headless Chromium. One story is played with and without ROS."""

import shutil
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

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
