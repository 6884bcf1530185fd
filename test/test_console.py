import socket
import stat
import time
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from browsing import (
    chromium,
    click,
    expect,
    give,
    lift_unplaced_zones,
    manage_skills,
    opened,
    operate,
    save_a_zone_in_a_bare_hall,
    until,
)
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect as open_socket
from worlds import flat

from evolife.console.client import connect
from evolife.console.server import Console
from evolife.errors import InputError
from evolife.memory.records import Query
from evolife.sim.live import LiveRobot


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def serve(config):
    with ExitStack() as stack:

        def serve(world=None, speed=4.0, simulated=False, **values):
            robot = stack.enter_context(
                LiveRobot(world or flat(), config(**values), speed, simulated)
            )
            return robot, stack.enter_context(Console(robot)).link

        yield serve


def click_map(page, robot, *spots):
    """Spots are in the world's frame."""
    time.sleep(0.2)
    for spot in spots:
        at = (robot.simulator.pose() @ robot.simulator.true_pose.inverse()).apply(spot)
        origin = robot.services.waypoints.overview().grid.origin
        to_screen = """([x, y]) => {
            const image = document.querySelector("#map image");  // each redraw makes a new one
            const at = new DOMPoint(x, y).matrixTransform(image.getScreenCTM());
            return [at.x, at.y];
        }"""
        page.mouse.click(*page.evaluate(to_screen, [*origin.inverse().apply(at)]))


def name_it(page, name):
    page.locator("#dialog-text").fill(name)
    page.keyboard.press("Enter")


def test_an_operator_gives_a_task_answers_halts_and_renames(serve, browser):
    robot, link = serve(speed=2.0)
    with opened(browser, link) as page:
        operate(page, lambda: robot.simulator.driven)


def test_the_page_says_when_zones_cannot_be_placed(serve, browser, wake, tmp_path):
    world = save_a_zone_in_a_bare_hall(wake, tmp_path)
    with opened(browser, serve(world, detector="none")[1]) as page:
        lift_unplaced_zones(page)


def test_an_operator_manages_skills(serve, browser):
    with opened(browser, serve(speed=50)[1]) as page:
        manage_skills(page)


def test_a_click_on_the_map_answers_and_history_shows_what_was_learned(serve, browser):
    robot, link = serve(flat((3.6, 5.8, 180)), speed=50)
    with opened(browser, link) as page:
        give(page, "Find the plant")
        expect(page.locator("#question")).to_be_visible()
        while not page.locator("#current", has_text="decisions").count():
            if robot.question.id:
                time.sleep(0.6)
                click_map(page, robot, (11.5, 6) if robot.simulator.true_pose.x < 9 else (12, 1.5))
                time.sleep(0.3)
        assert "o'clock and go" in page.locator("#steps").inner_text()
        assert robot.simulator.driven < 16

        page.get_by_role("tab", name="World").click()
        click(page, "Start a new day")
        expect(page.locator("#toast")).to_contain_text("new day")
        give(page, "Find the plant")
        expect(page.locator("#current")).to_contain_text("0 questions")
        page.get_by_role("tab", name="History").click()
        expect(page.locator("#days h3")).to_have_count(2)
        expect(page.locator("#days section").first).to_contain_text("The first time:")
        page.locator(".past").last.click()
        expect(page.locator("#replay-steps")).to_contain_text("I have arrived.")
        page.get_by_label("Decision", exact=True).fill("0")
        expect(page.locator("#replay-steps")).to_contain_text("A first look.")


def test_spots_zones_and_the_world_are_changed_on_the_map(serve, browser):
    robot, link = serve()
    memory = robot.services.memory
    with opened(browser, link) as page:
        click(page, "Name a spot")
        click_map(page, robot, (3, 3))
        name_it(page, "Corner")
        expect(page.locator("#map text.place", has_text="Corner")).to_be_attached()
        assert memory.recall(Query("corner")).places[0].pose.xy == pytest.approx([1.5, 1], abs=0.05)

        page.get_by_role("tab", name="Zones").click()
        for kind in ("keep-out", "private"):
            click(page, f"Draw a {kind} zone")
            click_map(page, robot, (3.2, 0.5), (4.8, 0.5), (4.8, 2.8))
            click(page, "Finish")
            name_it(page, f"My {kind}")
            expect(page.locator("#zone-list")).to_contain_text(f"My {kind}")
        assert [zone.kind for zone in memory.zones()] == ["keep_out", "private"]

        page.get_by_role("tab", name="World").click()
        page.get_by_label("Door").select_option("Study")
        click(page, "Shut it")
        until(lambda: robot.stagehand.props().shut_doors == ["Study"])
        page.get_by_label("Object").select_option("laptop")
        click(page, "Move it")
        click_map(page, robot, (2.5, 3.5))
        expect(page.locator("#toast")).to_contain_text("moved")
        [laptop] = robot.simulator.plan.world.named("laptop")
        assert (*laptop.at, laptop.base) == pytest.approx((2.5, 3.5, 0), abs=0.05)

        page.get_by_role("tab", name="Memory").click()
        click(page, "Correct", cabinet := page.locator("#entries li", has_text="cabinet"))
        name_it(page, "garage")
        expect(page.locator("#entries")).to_contain_text("in: garage")
        click(page, "Forget", cabinet.filter(has_text="Object"))
        click(page, "Forget", page.locator("#dialog"))
        expect(cabinet).to_have_count(0)


def test_a_phone_and_a_keyboard_reach_everything(serve, browser):
    robot, link = serve()
    with opened(browser, link, viewport={"width": 360, "height": 640}, has_touch=True) as page:
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        page.get_by_role("button", name="Name a spot").focus()
        for key in ("Enter", "ArrowLeft", "Enter", "A", "Enter"):
            page.keyboard.press(key)
            time.sleep(0.1)
        until(lambda: robot.services.memory.recall(Query("A")).places)
        page.mouse.wheel(0, 2000)
        expect(page.locator("#halt")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Alt+H")
        until(lambda: robot.halted)


def test_a_page_says_when_it_is_stale_and_reconnects(config, browser):
    with socket.create_server(("127.0.0.1", 0)) as free:
        settings = config(console__port=free.getsockname()[1])
    with LiveRobot(flat(), settings) as robot, ExitStack() as stack, ExitStack() as first:
        page = stack.enter_context(opened(browser, first.enter_context(Console(robot)).link))
        first.close()
        expect(page.locator("#stale")).to_contain_text("No connection")
        click(page, "Halt")
        expect(page.locator("#toast")).to_contain_text("did not answer")
        with Console(robot):
            expect(page.locator("#state")).to_have_text("Ready")
            expect(page.locator("#stale")).to_be_hidden()


def test_only_the_links_holder_on_its_own_page_gets_in(serve, tmp_path):
    robot, link = serve()
    root, halt = f"http://{urlsplit(link).netloc}/", {"json": {"on": True}}
    assert urlsplit(link).hostname == "127.0.0.1"
    assert stat.S_IMODE(next((tmp_path / ".evolife/consoles").iterdir()).stat().st_mode) == 0o600
    for path in ("", "main.js", "api/tools", f"{'x' * 32}/api/tools", "%C3%A9/"):
        assert requests.get(root + path).status_code == 401
    assert requests.post(f"{root}api/halt", **halt).status_code == 401
    for headers in ({"Origin": "http://other.test"}, {"Origin": "null"}, {"Host": "other.test"}):
        assert requests.post(f"{link}api/halt", headers=headers, **halt).status_code == 403
    assert not robot.halted
    for url, origin in (
        (root, root[:-1]),
        (link, "http://other.test"),
        (link, "http://127.0.0.1:1"),
    ):
        with pytest.raises(InvalidStatus, match="403"):
            open_socket(f"ws{url[4:]}live", origin=origin, proxy=None)
    assert requests.get(f"{link}api/history/..%2F..%2Fmemory.db").status_code == 404
    assert "require-trusted-types" in requests.get(link).headers["Content-Security-Policy"]


def test_bad_and_oversized_requests_are_refused_with_the_cause(serve):
    _, link = serve()
    address = urlsplit(link)
    with socket.create_connection((address.hostname, address.port)) as client:
        head = f"POST {address.path}api/tasks HTTP/1.1\r\nHost: {address.netloc}\r\n"
        client.sendall(f"{head}Content-Length: 999999999\r\n\r\n".encode())
        assert client.recv(100).startswith(b"HTTP/1.1 413")
    for path, body, cause in (
        ("tasks", {"text": " "}, "empty"),
        ("tasks", {"text": "Go", "picture": "AAAA"}, "not a JPEG"),
        ("answer", {"id": 7, "text": "Left"}, "no longer open"),
        ("places", {"name": "Void", "at": [90, 90]}, "free"),
        ("places", {"name": "Void", "at": [1]}, "at.1"),
        ("zones", {"name": "Bow", "outline": [[0, 0], [1, 1], [1, 0], [0, 1]]}, "crosses itself"),
        ("world/move", {"name": "bed", "at": [0, 0]}, "fit|stands"),
    ):
        response = requests.post(f"{link}api/{path}", json=body)
        assert response.status_code in (400, 404, 409)
        assert any(one in response.json()["message"] for one in cause.split("|"))


def test_a_page_that_stops_reading_is_sent_nothing_and_holds_nothing_up(serve):
    robot, link = serve(speed=50, simulated=True)
    with open_socket(f"ws{link[4:]}live", proxy=None) as stuck, connect(link) as session:
        stuck.recv()
        assert session.task("Go to the bed").status == "success"
        with pytest.raises(TimeoutError):
            stuck.recv(0.3)
        stuck.send("more")
        assert "Go to the bed" in stuck.recv() and robot.simulator.driven > 3


def test_a_new_private_zone_takes_every_earlier_picture_along(serve, tmp_path):
    _, link = serve()
    with connect(link) as client:
        assert client.call("recall", query="\ud83d").status == "invalid"
        zone = {"name": "All", "kind": "private", "outline": [[-9, -9], [20, -9], [20, 9], [-9, 9]]}
        assert requests.post(f"{link}api/zones", json=zone).ok
        assert client.call("process_image", picture="V1").ended
    assert not list(tmp_path.rglob("V*.jpg"))
    [task] = requests.get(f"{link}api/history").json()
    assert requests.get(f"{link}api/history/{task['name']}").ok


def test_a_damaged_trace_is_named_and_the_rest_are_listed(serve):
    _, link = serve(simulated=True, speed=50)
    with connect(link) as session:
        traces = [Path(session.task(f"This is the {name}").trace) for name in ("den", "nook")]
    (traces[0] / "trace.jsonl").write_text("[1]\n")
    damaged, whole = requests.get(f"{link}api/history").json()
    assert traces[0].name in damaged["damaged"] and whole["text"] == "This is the nook"


def test_a_port_that_is_taken_is_named(serve, config):
    robot, link = serve()
    robot.config = config(console__port=urlsplit(link).port)
    with pytest.raises(InputError, match="already in use"):
        Console(robot)
