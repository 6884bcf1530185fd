import numpy as np
import pytest
from browsing import (
    chromium,
    click,
    expect,
    lift_unplaced_zones,
    manage_skills,
    opened,
    operate,
    save_a_zone_in_a_bare_hall,
    until,
)
from nav_msgs.msg import OccupancyGrid
from worlds import flat

from evolife.cancel import Cancel
from evolife.console.client import connect
from evolife.errors import Failure
from evolife.geometry import length
from evolife_ros.convert import grid_of
from evolife_ros.graph import CONSOLE, KEEP_OUT_MASK
from evolife_ros.node import LATCHED
from standalone.demo import RosStage
from standalone.launcher import launch
from standalone.programs import EMBEDDED


def link_in(folder):
    [link] = [w for w in (folder / "console.log").read_text().split() if w.startswith("http")]
    return link


@pytest.fixture
def console(config, tmp_path):
    names, folder = (*EMBEDDED, CONSOLE), tmp_path / "nodes"
    with launch(flat(), config(), folder, 2, names, person=False) as running, chromium() as browser:
        yield running.node, browser, link_in(folder)


def test_the_page_says_when_zones_cannot_be_placed_and_nav2_is_told(config, wake, tmp_path):
    world = save_a_zone_in_a_bare_hall(wake, tmp_path)
    names, folder = (*EMBEDDED, CONSOLE), tmp_path / "nodes"
    with launch(world, config(detector="none"), folder, 2, names) as running, chromium() as browser:
        masks = []
        running.node.create_subscription(OccupancyGrid, KEEP_OUT_MASK, masks.append, LATCHED)
        assert (
            RosStage(running.node).task.run("This is the den", cancel=Cancel()).status == "success"
        )
        until(lambda: masks)
        # The zone, and where it would be if the robot faced the other way in the other corner.
        assert grid_of(masks[-1]).at(np.array([[5.5, 0.5], [2.5, 2.5]])).tolist() == [100, 100]
        with opened(browser, link_in(folder)) as page:
            lift_unplaced_zones(page)
        until(lambda: 100 not in masks[-1].data)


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
