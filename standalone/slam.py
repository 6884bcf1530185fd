"""A stand-in for slam_toolbox in Gazebo. It corrects the wheels' odometry by matching scans, and
draws them. It closes no loops. Its map starts where the odometry does."""

import json
import subprocess

import numpy as np
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import LaserScan
from tf2_ros import TransformBroadcaster

from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.mapping.frames import seconds
from evolife.mapping.grid import Grid
from evolife.mapping.scan import Scan
from evolife_ros.convert import grid_message, planar, stamp_at, stamped
from evolife_ros.main import run
from evolife_ros.node import LATCHED, Node
from evolife_ros.streams import Stream
from evolife_ros.transforms import Transforms
from standalone.programs import KARTO_COMMAND

CORRECTION_PERIOD, MAP_PERIOD = 0.1, 0.5  # seconds
POSTDATED = 0.5  # seconds, as SLAM does, so that the newest odometry can be looked up
MATCH_AFTER = 0.05, 0.05  # metres or radians, so that the pose of a robot at rest stands still


class ScanMatcher:
    """A client of the program karto.py, which ends when this process does."""

    def __init__(self) -> None:
        pipe = subprocess.PIPE
        program = subprocess.Popen(KARTO_COMMAND, stdin=pipe, stdout=pipe, text=True)
        assert program.stdin and program.stdout
        self._requests, self._replies = program.stdin, program.stdout

    def match(self, scan: LaserScan, guess: Pose) -> Pose:
        """The lidar's pose in the map."""
        request = {
            "ranges": list(scan.ranges),
            "angle_min": scan.angle_min,
            "angle_increment": scan.angle_increment,
            "range_limits": [scan.range_min, scan.range_max],
            "guess": [guess.x, guess.y, guess.yaw],
        }
        print(json.dumps(request), file=self._requests, flush=True)
        if not (reply := self._replies.readline()):
            raise Failure("unavailable", "The scan matcher has ended.")
        return Pose(*json.loads(reply))


class Slam:
    """Publishes the transform from the map to the odometry frame, and the map."""

    def __init__(self, node: Node) -> None:
        self._node, self._robot, topics = node, node.config.robot, node.config.topics
        self._scans, self._tf = Stream(node, LaserScan, topics.scan), Transforms(node)
        self._broadcaster = TransformBroadcaster(node)
        self._maps = node.create_publisher(OccupancyGrid, topics.map, LATCHED)
        self._matcher, self._grid = ScanMatcher(), Grid.around(np.zeros((1, 2)), 1.0)
        self._correction = Pose()  # the odometry frame, in the map
        self._matched_at: Pose | None = None  # the lidar, in the odometry frame
        self._undrawn: Scan | None = None

    def correct(self) -> None:
        if not (newest := self._newest_scan()):
            return
        scan, lidar = newest
        if self._matched_at is None or not lidar.near(self._matched_at, *MATCH_AFTER):
            matched = self._matcher.match(scan, self._correction @ lidar)
            self._correction, self._matched_at = matched @ lidar.inverse(), lidar
        self._undrawn = Scan.of(scan, (self._correction @ lidar).matrix)
        frames = self._robot.map_frame, self._robot.odom_frame
        stamp = stamp_at(seconds(scan.header.stamp) + POSTDATED)
        self._broadcaster.sendTransform(stamped(*frames, self._correction.matrix, stamp))

    def draw(self) -> None:
        scan, self._undrawn = self._undrawn, None
        if scan:
            self._grid = self._grid.grown(np.vstack([scan.ends - 1, scan.ends + 1]), 3.0)
            scan.draw(self._grid)
            self._maps.publish(self._node.in_map(grid_message(self._grid.trimmed())))

    def _newest_scan(self) -> tuple[LaserScan, Pose] | None:
        """With the lidar's pose by the wheels, which may come a little after the scan."""
        for scan in self._scans.newest_first():
            header = scan.header
            if found := self._tf.lookup(self._robot.odom_frame, header.frame_id, header.stamp):
                return scan, planar(found.transform)
        return None


def build(node: Node) -> None:
    slam = Slam(node)
    node.repeat(slam.correct, CORRECTION_PERIOD)
    node.repeat(slam.draw, MAP_PERIOD)


if __name__ == "__main__":
    run("slam_stand_in", "standalone.slam")
