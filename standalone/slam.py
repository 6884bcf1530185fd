"""A stand-in for slam_toolbox in Gazebo. It draws the scans, and never loses its way, because it
corrects the wheels' odometry by the true pose. Its map starts where the robot woke up."""

import numpy as np
from nav_msgs.msg import OccupancyGrid, Odometry
from tf2_ros import TransformBroadcaster

from evolife.geometry import Pose
from evolife.mapping.frames import seconds
from evolife.mapping.grid import Grid
from evolife.sim.gazebo import TRUTH
from evolife_ros.convert import grid_message, pose_of, stamp_at, stamped
from evolife_ros.main import run
from evolife_ros.node import LATCHED, Node
from evolife_ros.sensors import RosSensors
from evolife_ros.streams import Stream

CORRECTION_PERIOD, MAP_PERIOD = 0.1, 0.5
POSTDATED = 0.5  # as SLAM does, so that the newest odometry can be looked up


def build(node: Node) -> None:
    sensors, broadcaster = RosSensors(node, ["scan"]), TransformBroadcaster(node)
    truth, wheels = Stream(node, Odometry, TRUTH), Stream(node, Odometry, "odom")
    maps = node.create_publisher(OccupancyGrid, node.config.topics.map, LATCHED)
    grid, woke = Grid.around(np.zeros((1, 2)), 1.0), list[Pose]()

    def correct() -> None:
        true_at = {seconds(one.header.stamp): one.pose.pose for one in truth.newest_first()}
        for counted in wheels.newest_first():
            if true := true_at.get(moment := seconds(counted.header.stamp)):
                odom = pose_of(true) @ pose_of(counted.pose.pose).inverse()
                woke[:] = woke or [odom]
                correction = (woke[0].inverse() @ odom).matrix
                stamp = stamp_at(moment + POSTDATED)
                broadcaster.sendTransform(stamped("map", "odom", correction, stamp))
                return

    def draw() -> None:
        nonlocal grid
        scan = sensors.scan()
        grid = grid.grown(np.vstack([scan.ends - 1, scan.ends + 1]), 3.0)
        scan.draw(grid)
        maps.publish(node.in_map(grid_message(grid.trimmed())))

    node.create_timer(CORRECTION_PERIOD, correct)
    node.repeat(draw, MAP_PERIOD)


if __name__ == "__main__":
    run("slam_stand_in", "standalone.slam")
