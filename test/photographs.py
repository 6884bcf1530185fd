"""Five real RGB-D frames of a room, from the slambook2 repository."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from worlds import shared

from evolife.geometry import Pose, heading
from evolife.perception.frame import Frame, Lens


def real_frames():
    folder, frames = shared("rgbd/slambook_room"), []
    for number, line in enumerate((folder / "pose.txt").read_text().splitlines(), 1):
        values, camera = np.array(line.split(), float), np.eye(4)
        camera[:3, :3], camera[:3, 3] = Rotation.from_quat(values[3:]).as_matrix(), values[:3]
        depth = cv2.imread(str(folder / f"depth/{number}.pgm"), cv2.IMREAD_UNCHANGED) / 1000
        rgb = cv2.cvtColor(cv2.imread(str(folder / f"color/{number}.png")), cv2.COLOR_BGR2RGB)
        frames.append(Frame(0, rgb, depth, Lens(518, 519, 325.5, 253.5), camera, Pose()))
    carpet = np.zeros((480, 640), bool)
    carpet[380:465, 220:480] = True
    floor = frames[3].points(carpet)  # the poses have no floor, and the camera is tilted
    normal = np.linalg.svd(floor - floor.mean(axis=0), full_matrices=False)[2][2]
    level = np.eye(4)
    level[:3, :3] = Rotation.align_vectors([0, 0, 1], -np.sign(normal[1]) * normal)[0].as_matrix()
    level[:3, 3] = -level[:3, :3] @ floor.mean(axis=0)
    cameras = [level @ frame.camera for frame in frames]
    return [
        replace(frame, camera=camera, pose=Pose.at(camera[:2, 3], heading(camera[:2, 2])))
        for frame, camera in zip(frames, cameras, strict=True)
    ]
