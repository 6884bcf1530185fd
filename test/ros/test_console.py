import pytest
from browsing import chromium, click, expect, manage_skills, opened, operate, until
from worlds import flat

from evolife.console.client import connect
from evolife.errors import Failure
from evolife.geometry import length
from evolife_ros.graph import CONSOLE
from standalone.demo import RosStage
from standalone.launcher import launch
from standalone.programs import EMBEDDED


@pytest.fixture
def console(config, tmp_path):
    names, folder = (*EMBEDDED, CONSOLE), tmp_path / "nodes"
    with launch(flat(), config(), folder, 2, names, person=False) as running, chromium() as browser:
        [link] = [w for w in (folder / "console.log").read_text().split() if w.startswith("http")]
        yield running.node, browser, link


def test_an_operator_manages_skills_on_the_nodes(console):
    with opened(*console[1:]) as page:
        manage_skills(page)


def test_an_operator_and_a_client_drive_the_nodes(console):
    node, browser, link = console
    stage, metres = RosStage(node), [0.0]

    def driven():
        metres.append(length(stage.take_track()))
        return sum(metres)

    with opened(browser, link) as page:
        operate(page, driven)
        page.get_by_role("tab", name="World").click()
        page.get_by_label("Door").select_option("Room 12")
        click(page, "Shut it")
        until(lambda: stage.simulator.props().shut_doors == ["Room 12"])

        with connect(link) as client:
            assert client.start("Look about").pictures
            assert client.call("step", moves=["left"]).status == "ok"
            with pytest.raises(Failure, match="busy"):
                stage.run("Go to the desk", b"", print)
            page.get_by_role("tab", name="Task").click()
            expect(page.locator("#current")).to_contain_text("Look about")
            click(page, "Halt")
            expect(page.locator("#current")).to_contain_text("halted")
            assert client.call("observe").status == "halted"
