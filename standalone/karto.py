"""OpenKarto's correlative scan matcher as a program of its own, since it is under the GPL.

Each line of input is a JSON request: a scan, and a guess at the lidar's pose. The reply is a line
with the pose at which it best fits the nearest earlier scans. `slam.py` sends the requests.
"""

import json
import math
import sys
from typing import Any

import karto_scanmatcher as karto

NEIGHBOURS = 10  # kept scans to match against, as many as in slam_toolbox's buffer
KEPT_APART = 0.5  # metres
LEAST_RESPONSE = 0.2  # of a perfect fit's 1; below it the guess stands
SETTINGS = {
    "search_size": 0.5,  # metres, across
    "resolution": 0.01,  # metres
    "smear_deviation": 0.03,  # metres
    "range_threshold": 12.0,  # metres
    "coarse_search_angle_offset": math.radians(10),
    "coarse_angle_resolution": math.radians(2),
    "fine_search_angle_resolution": math.radians(0.2),
    "distance_variance_penalty": 0.25,  # square metres
    "angle_variance_penalty": 1.0,  # square radians
    "minimum_distance_penalty": 0.5,
    "minimum_angle_penalty": 0.9,
    "use_response_expansion": True,
}


def scan_of(request: dict[str, Any], number: int) -> Any:
    ranges, first, step = request["ranges"], request["angle_min"], request["angle_increment"]
    last = first + step * (len(ranges) - 1)
    nearest, furthest = request["range_limits"]
    lidar = karto.LaserScanConfig(first, last, step, nearest, furthest, furthest, "")
    guess = karto.Pose2(*request["guess"])
    return karto.LocalizedRangeScan(lidar, ranges, guess, guess, number, 0.0)


def apart(one: Any, other: Any) -> float:
    here, there = one.corrected_pose, other.corrected_pose
    return math.hypot(here.x - there.x, here.y - there.y)


def main() -> None:
    config = karto.ScanMatcherConfig()
    for name, value in SETTINGS.items():
        setattr(config, name, value)
    matcher = karto.Wrapper(config)
    kept: list[Any] = []
    for line in sys.stdin:
        scan = scan_of(json.loads(line), len(kept))
        # The nearest and not the latest, so that no drift builds up where the robot has been.
        neighbours = sorted(kept, key=lambda old: apart(old, scan))[:NEIGHBOURS]
        if neighbours:
            match = matcher.match_scan(scan, neighbours, True, True)  # penalised, and refined
            if match.response >= LEAST_RESPONSE:
                scan.corrected_pose = match.best_pose
        if not neighbours or apart(neighbours[0], scan) > KEPT_APART:
            kept.append(scan)
        pose = scan.corrected_pose
        print(json.dumps([pose.x, pose.y, pose.yaw]), flush=True)


if __name__ == "__main__":
    main()
