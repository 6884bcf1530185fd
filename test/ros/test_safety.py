"""All that must stop the robot. One graph serves every test, so it must recover from each."""

import math
import time
from functools import partial

import numpy as np
import pytest
import yaml
from action_msgs.srv import CancelGoal
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PoseWithCovarianceStamped, Twist
from nav2_msgs.action import NavigateToPose, Spin
from nav2_msgs.msg import CostmapFilterInfo
from nav_msgs.msg import OccupancyGrid
from scenarios import assert_stands_still, outcome_of
from sensor_msgs.msg import BatteryState, Image
from std_msgs.msg import Bool, String
from std_srvs.srv import SetBool
from visualization_msgs.msg import MarkerArray
from worlds import ROOT, world_of

from evolife.cancel import Cancel
from evolife.config import configure
from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.memory.records import Query
from evolife_ros import graph, interfaces
from evolife_ros.action import Task, Turn
from evolife_ros.brake import Brake
from evolife_ros.calls import ActionCall, event_of, wait_until
from evolife_ros.clients import remote
from evolife_ros.convert import grid_of
from evolife_ros.node import LATCHED
from standalone.demo import RosStage
from standalone.launcher import launch

# The map frame is the world's.
HALL = """
start: {at: [0, 0]}
rooms: [{name: Hall, corners: [[-9, -2], [9, -2], [9, 2], [3, 2], [3, 3], [-9, 4]]}]
objects:
  - {kind: crate, at: [-3, 2.6], size: [1, 0.7, 1]}
  - {kind: bin, at: [2, -1.7], size: [0.5, 0.5, 1]}
"""
PLACES = {"east": Pose(8, 0), "west": Pose(-8, 0), "dock": Pose(0, 1)}


class Rig(RosStage):
    def __init__(self, running):
        super().__init__(node := running.node)
        self.running, self.node = running, node
        self.memory = remote(node, "memory", interfaces.MEMORY)
        self.latch = node.create_client(SetBool, graph.HALT)
        self.commands, self.health = [(0.0, 0.0, 0.0)], {}
        node.create_subscription(Twist, "cmd_vel", self._on_command, 10)
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        self.run_task("This is the middle")
        for name, pose in PLACES.items():
            self.memory.remember(name, "", pose, [], [], 0)

    def _on_command(self, twist):
        self.commands.append((time.monotonic(), twist.linear.x, twist.angular.z))

    def _on_diagnostics(self, report):
        self.health |= {status.name.rpartition("/")[2]: status for status in report.status}

    def publisher(self, kind, topic, qos=LATCHED):
        publisher = self.node.create_publisher(kind, topic, qos)
        wait_until(publisher.get_subscription_count, f"a listener on {topic}")
        return publisher

    def halt(self, on):
        wait_until(self.latch.service_is_ready, "the halt service")
        assert event_of(self.latch.call_async(SetBool.Request(data=on))).wait(20)

    def run_task(self, text):
        return self.task.run(text, cancel=Cancel())

    @property
    def at(self):
        return self.simulator.take_track()[-1]

    def set_off(self):
        """On a drive of 8 m or more."""
        began = self.at
        goal = self.task.send(Task.Goal(text=f"Go to {'east' if began[0] < 0 else 'west'}"))
        wait_until(lambda: math.dist(self.at, began) > 0.5 or goal.wait(0), "the drive", 60)
        assert not goal.wait(0), goal.result.result().result
        return goal

    def assert_works(self):
        """By a task that moves, and needs no memory of the site."""
        decisions = []
        cancel = Cancel(when=lambda: any(one.tool == "observe" for one in decisions))
        self.task.run("Find the unicorn", cancel=cancel, report=decisions.append)
        assert [one.status for one in decisions if one.tool == "observe"][:1] == ["ok"]


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("safety")
    paths = {"memory": str(folder / "memory.db"), "traces": str(folder / "traces")}
    config = configure({"meaning_model": "", "ask_people": False, **paths})
    with launch(world_of(HALL), config, folder, speed=2) as running:
        yield Rig(running)


def test_a_halt_stops_at_once_and_holds_until_it_is_released(rig):
    button = rig.publisher(Bool, graph.HALT, 1)
    goal = rig.set_off()
    pressed = time.monotonic()
    button.publish(Bool(data=True))
    assert outcome_of(goal).status == "halted"
    stopped = next(at for at, *speeds in list(rig.commands) if at > pressed and not any(speeds))
    assert stopped - pressed < 0.5  # with room for a busy computer
    assert not any(any(speeds) for at, *speeds in list(rig.commands) if at > stopped)

    button.publish(Bool(data=False))
    assert rig.run_task("Go to the dock").status == "halted"
    assert rig.run_task("This is the lay-by").status == "success"
    others = ActionCall(rig.node, "spin", Spin).send(Spin.Goal(target_yaw=30.0))
    assert others.wait(3)
    cancels = []  # of an action that appears during the halt
    rig.node.create_service(
        CancelGoal, "dock/_action/cancel_goal", lambda _, r: cancels.append(r) or r
    )
    wait_until(lambda: cancels, "the halt to find a new action", 3)
    wait_until(lambda: rig.health["motion"].level == DiagnosticStatus.ERROR, "the diagnosis")

    rig.running.processes["motion"].kill()
    rig.running.respawn("motion")
    wait_until(lambda: rig.node.peers.silence("motion") < 0.5, "its pulse")
    assert rig.run_task("Go to the dock").status == "halted"
    rig.halt(False)
    assert_stands_still(rig)
    rig.assert_works()


@pytest.mark.parametrize("delay", [0.0, 0.1, 0.2, 0.4])
def test_a_halt_is_not_lost_while_a_goal_is_on_its_way(rig, delay):
    goal = rig.task.send(Task.Goal(text=f"Go to {'east' if rig.at[0] < 0 else 'west'}"))
    time.sleep(delay)
    rig.halt(True)
    assert outcome_of(goal).status == "halted"
    rig.halt(False)
    assert_stands_still(rig, after=0.3)


@pytest.mark.parametrize(
    ("source", "cause"), [("depth", "depth/image_raw"), ("scan", "scan"), ("tf", "Localisation")]
)
def test_a_sensor_that_goes_silent_ends_the_task(rig, source, cause):
    silence = rig.publisher(String, "sim/silence")
    goal = rig.set_off()
    silence.publish(String(data=source))
    outcome = outcome_of(goal)
    silence.publish(String())
    assert outcome.status == "unavailable" and cause in outcome.summary
    assert_stands_still(rig)


def test_every_display_of_ours_in_rviz_gets_its_data(rig):
    shown, manager = {}, yaml.safe_load((ROOT / "config/evolife.rviz").read_text())
    for display in manager["Visualization Manager"]["Displays"]:
        if kind := {"MarkerArray": MarkerArray, "Image": Image}.get(display["Class"].split("/")[1]):
            topic = display["Topic"]["Value"]
            rig.node.create_subscription(kind, topic, partial(shown.__setitem__, topic), LATCHED)
    rig.set_off().cancel()
    wait_until(lambda: len(shown) == 4, "markers and a picture")
    assert set(PLACES) < {marker.text for marker in shown["memory/markers"].markers}
    assert abs(shown["motion/route"].markers[1].points[-1].x) == pytest.approx(8, abs=0.1)
    assert shown["planner/candidates"].markers[2].text.startswith("C")
    assert shown["planner/view"].width == 640


def test_it_stops_when_amcl_is_lost(rig):
    amcl, lost = rig.publisher(PoseWithCovarianceStamped, "amcl_pose"), PoseWithCovarianceStamped()
    lost.pose.covariance[0] = 9.0
    goal = rig.set_off()
    amcl.publish(lost)
    assert "unsure by 3.0 m" in outcome_of(goal).summary
    amcl.publish(PoseWithCovarianceStamped())
    assert_stands_still(rig)


@pytest.mark.parametrize("how", ["cancel", "replace"])
def test_it_yields_to_another_program_and_learns_no_obstacle(rig, how):
    brake, navigate = Brake(rig.node), ActionCall(rig.node, "navigate_to_pose", NavigateToPose)
    goal = rig.set_off()
    for _ in range(2):  # the first may cross our next leg on the wire
        if how == "cancel":
            rig.node.spinner.create_task(brake.pull)
        else:
            navigate.send(NavigateToPose.Goal()).cancel()
        if goal.wait(1):
            break
    assert outcome_of(goal).status == "cancelled"
    assert_stands_still(rig)
    grid = remote(rig.node, "waypoints", interfaces.WAYPOINTS).overview().grid
    assert (grid.cells[grid.span(rig.at, 0.6)] == 0).all()


def test_a_zone_is_published_for_nav2_and_bars_the_way(rig):
    infos, masks = [], []
    rig.node.create_subscription(CostmapFilterInfo, graph.KEEP_OUT_INFO, infos.append, LATCHED)
    [info] = wait_until(lambda: infos, "the filter's info")
    assert (info.type, info.base, info.multiplier) == (0, 0, 1)
    rig.node.create_subscription(OccupancyGrid, info.filter_mask_topic, masks.append, LATCHED)
    side, name = (1, "east") if rig.at[0] < 0 else (-1, "west")
    rig.memory.keep_out("wet", np.array([[4, -3], [9.5, -3], [9.5, 5], [4, 5]]) * (side, 1))
    wait_until(lambda: masks and 100 in masks[-1].data, "the mask")
    inside, outside = grid_of(masks[-1]).at(np.array([[6, 0], [3.65, 0]]) * side)
    assert inside == 100 and outside <= 0
    decisions = []
    cancel = Cancel(when=lambda: len(decisions) > 1)
    rig.task.run(f"Go to {name}", cancel=cancel, report=decisions.append)
    assert (decisions[1].tool, decisions[1].status) == ("navigate_place", "unreachable")
    rig.memory.keep_out("wet", np.zeros((0, 2)))


def test_on_a_low_battery_it_takes_no_task_and_goes_to_its_dock(rig):
    battery = rig.publisher(BatteryState, "battery_state", 1)
    rig.set_off().cancel()
    battery.publish(BatteryState(percentage=0.6))
    for _ in range(100):
        time.sleep(0.2)
        battery.publish(BatteryState(percentage=0.1))
        if rig.node.peers.latest("planner").trouble:
            break
    wait_until(lambda: not rig.node.peers.latest("planner").busy, "the drive to end", 90)
    assert PLACES["dock"].distance_to(rig.at) < 0.4
    with pytest.raises(Failure, match="battery is low"):
        rig.run_task("Go to east")
    battery.publish(BatteryState(percentage=0.6))
    wait_until(lambda: not rig.node.peers.latest("planner").trouble, "the planner to notice")


def test_a_long_goal_in_nav2_does_not_outlive_the_motion_node(rig):
    def turning():
        at, _, rate = rig.commands[-1]
        return rate and time.monotonic() - at < 0.5

    ActionCall(rig.node, "motion/turn", Turn).send(Turn.Goal(angle=100.0))
    wait_until(turning, "the turn")
    rig.running.processes["motion"].kill()
    wait_until(lambda: not turning(), "the help node to brake", 4)
    rig.running.respawn("motion")


@pytest.mark.parametrize("name", ["motion", "planner", "perception", "waypoints", "memory"])
def test_a_killed_node_ends_the_task_with_the_cause_and_the_next_one_works(rig, name):
    assert rig.memory.recall(Query("east")).places
    goal = rig.set_off()
    rig.running.processes[name].kill()
    if name in ("motion", "planner"):
        assert_stands_still(rig, after=2)
    rig.running.respawn(name)
    if name == "planner":
        with pytest.raises(Failure, match="planner node died"):
            goal.wait(5)
    elif name != "memory":  # which a drive can do without
        assert f"{name} node died" in outcome_of(goal).summary
    else:
        goal.cancel()
    assert_stands_still(rig)
    rig.assert_works()
