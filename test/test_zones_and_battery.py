"""Keep-out zones and the battery, with no ROS."""

import math

import numpy as np
import pytest
import shapely
from commands import assert_one_message, evolife
from worlds import flat

from evolife.agent.battery import Battery, DockPlanner
from evolife.agent.loop import Agent
from evolife.cancel import Cancel
from evolife.config import BatteryConfig
from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.memory.archive import Archive
from evolife.memory.sites import read_sites

PUDDLE = shapely.box(5, 4.6, 6.5, 6)  # leaves a metre of the hall, in the world's frame
CORNERS = shapely.get_coordinates(PUDDLE)[:4]


def clearance(robot, task):
    robot.simulator.take_track()
    assert robot.agent.run(task).status == "success"
    return shapely.LineString(robot.simulator.take_track()).distance(PUDDLE)


def test_a_zone_is_kept_out_of_today_and_in_tomorrows_frame(wake, tmp_path):
    robot = wake(flat())
    robot.services.memory.keep_out("puddle", CORNERS - (1.5, 2))
    assert clearance(robot, "Go to the plant") > 0.15
    with Archive(tmp_path / "memory.db", "edit") as archive:
        archive.forget_before(4e9, None, keep_places=True)

    robot = wake(flat((11.5, 5, 200)))
    assert clearance(robot, "Go to the study") > 0.15
    robot.services.memory.keep_out("PUDDLE", np.zeros((0, 2)))
    assert clearance(robot, "Go to the start") == 0


def strip(near, far):
    return np.array([[near, -0.5], [far, -0.5], [far, 0.5], [near, 0.5]])


def test_a_zone_outlasts_the_match(wake):
    robot = wake(flat())
    robot.agent.run("Go to the plant")
    robot.services.memory.remember("far", "", Pose(-0.5, 4), [], [], 0)
    robot = wake(flat((11.5, 5.8, 180)))
    robot.services.perception.look()
    robot.services.memory.keep_out("mat", strip(1, 2))
    assert not robot.services.memory.you_are_here("far", [])
    assert robot.services.waypoints.room_to_move(3.0) < 1


def test_with_a_fixed_site_zones_hold_before_any_match(wake):
    wake(flat((6, 5.8, 0)), site="Home").services.memory.keep_out("stairs", strip(1, 2))
    robot = wake(flat((2, 5.5, 10)), site="Home")  # and AMCL does not know
    assert robot.services.waypoints.room_to_move(3.0) < 1
    robot.services.perception.look()
    assert not robot.services.memory.news(0).recognised
    robot.services.memory.keep_out("stairs", np.zeros((0, 2)))
    assert robot.services.waypoints.room_to_move(3.0) == 3


@pytest.mark.parametrize("zone", [strip(0.8, 2), strip(0.05, 0.1)])
def test_a_step_into_a_zone_is_refused(wake, zone):
    robot = wake(flat((4.2, 5.4, 0)))
    robot.services.memory.keep_out("puddle", zone)
    assert robot.services.motion.advance(1.0, Cancel()).status == "blocked"
    assert robot.simulator.driven == 0


@pytest.mark.parametrize(
    ("outline", "cause"),
    [
        ([[0, 0], [1, 1]], "corners"),
        ([[0, 0], [1, 0], [math.nan, 1]], "corners"),
        ([[0, 0], [1, 1], [1, 0], [0, 1]], "crosses"),
        ([[0, 0], [1e6, 0], [0, 1]], "within"),
    ],
)
def test_a_bad_outline_leaves_the_old_zone(wake, outline, cause):
    memory = wake(flat()).services.memory
    memory.keep_out("puddle", CORNERS)
    with pytest.raises(Failure, match=cause):
        memory.keep_out("puddle", np.array(outline, float))
    memory.keep_out("puddle", np.zeros((0, 2)))


def test_a_zone_from_the_command_reaches_a_running_robot(wake, tmp_path):
    robot = wake(flat())
    robot.agent.run("This is the den")
    [site] = read_sites(tmp_path / "memory.db")
    command = "map", "keep-out", site.name, "puddle", "--memory", "memory.db"
    assert_one_message(evolife(*command, "1", "2", cwd=tmp_path), "X,Y")
    done = evolife(*command, "-1,-1.5", "-0.5,-1.5", "-0.5,1.5", "-1,1.5", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    robot.services.perception.look()
    assert robot.services.waypoints.room_to_move(-1.0) > -0.35
    listed = evolife("memory", "list", "--json", "--memory", "memory.db", cwd=tmp_path)
    assert "Keep out of puddle" in listed.stdout


def test_a_robot_that_is_carried_off_does_not_drive_on_to_its_old_goal(wake):
    wake(flat()).agent.run("Go to the plant")
    robot = wake(flat((11.5, 5, 200)), budget__decisions=2)
    step, spots = robot.simulator.step, [Pose(8, 3, -2)]

    def step_and_carry(*command):
        step(*command)
        if robot.simulator.driven > 1 and spots:
            robot.simulator.carry_to(spots.pop())

    robot.simulator.step = step_and_carry
    robot.agent.run("Go to the study")
    assert robot.simulator.plan.room_at(robot.simulator.true_pose.xy).name == "Study"
    assert robot.simulator.driven < 1 + 8  # which leaves nothing for a detour


@pytest.mark.parametrize("scale", [1, 100])
def test_the_battery_is_low_until_it_has_clearly_recovered(scale):
    battery, states = Battery(BatteryConfig()), []
    for step, charge in enumerate((0.22, 0.14, 0.22, math.nan, 0, 0.14, 0.2, 0.3)):
        battery.read(charge * scale, charging=False, now=3 * step)
        states.append(battery.low and battery.needs_dock)
    assert states == [False] * 5 + [True, True, False]
    battery.read(0.1 * scale, charging=True, now=99)
    assert battery.low and not battery.needs_dock


def test_a_robot_that_is_switched_on_low_does_not_drive_off():
    battery = Battery(BatteryConfig())
    for now in (0, 60):
        battery.read(0.1, charging=False, now=now)
    assert battery.low and not battery.needs_dock


def test_with_no_dock_it_stays_where_it_is(wake, config):
    robot = wake(flat())
    outcome = Agent(robot.services, config(), DockPlanner).run("dock")
    assert outcome.status == "gave_up" and robot.simulator.time == 0
