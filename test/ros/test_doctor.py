import re

from commands import evolife
from lifecycle_msgs.srv import GetState
from worlds import flat

from standalone.launcher import launch
from standalone.programs import NAV2

WRONG = """
/**:
  ros__parameters:
    topics: {scan: lidar, map: odom}
    robot.base_frame: chassis
    memory: notes.txt
"""


def test_the_doctor_passes_a_good_robot_and_names_each_fix_for_a_bad_one(config, model, tmp_path):
    def doctor(*arguments):
        env = {"ROS_DOMAIN_ID": str(running.domain), "HOME": str(tmp_path)}
        done = evolife("doctor", *arguments, cwd=tmp_path, env=env)
        assert "Traceback" not in done.stderr
        reports.append(done.stdout)
        failures = [line[6:] for line in done.stdout.splitlines() if line.startswith("FAIL")]
        return done.returncode, dict(line.split(": ", 1) for line in failures)

    reports = []
    (tmp_path / "wrong.yaml").write_text(WRONG)
    (tmp_path / "notes.txt").write_text("Not a memory, but somebody's notes.")
    with launch(flat(), config(), tmp_path, 1, names=["sim", NAV2]) as running:
        assert doctor("--use-sim-time", "--model", "m", "--base-url", model.url) == (0, {})
        running.node.create_service(GetState, "bt_navigator/get_state", lambda _, unknown: unknown)
        status, failures = doctor("--params", "wrong.yaml")
        _, elsewhere = doctor("--namespace", "other", "--use-sim-time")
    assert re.search(r"Floor: .* which is corrected. It sees the floor from 1.4\d m", reports[0])
    assert re.search(r"Tilting it 19 degrees down makes that 0.75 m", reports[0])
    assert status == 1
    for name, fix in {
        "Clock": "use_sim_time to true",
        "camera/depth/image_raw": "behind this clock",
        "lidar": "topics.scan to one of /scan",
        "odom": "not nav_msgs/msg/OccupancyGrid",
        "TF": "robot.base_frame",
        "Nav2": "bt_navigator is not active",
        "Memory": "not an EvoLife memory",
    }.items():
        assert fix in failures[name]
    assert "/other/navigate_to_pose" in elsewhere["Nav2"]
