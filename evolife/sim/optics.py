"""The simulated camera and lidar, in the world frame."""

import math
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from evolife import native
from evolife.geometry import Array, Pose, norm
from evolife.perception.frame import MAX_DEPTH, Detection
from evolife.sim.camera import PLAIN_WIDTH, Camera
from evolife.sim.crowd import STATURE
from evolife.sim.scene import FOR_CAMERA, OUT_OF_SIGHT, Label, Scene

NEAR, FAR = 0.05, 100.0
LEAST_PIXELS = 25  # of a 320x240 view
READING_DISTANCE = 3.5
READING_ANGLE = math.radians(78)

LIDAR_HEIGHT = 0.15
LIDAR_RANGE = 12.0
LIDAR_GROUPS = (np.arange(6) != FOR_CAMERA).astype(np.uint8)  # it sees what the robot would hit
GLINT_ANGLE = math.radians(2.5)  # glass returns only beams that meet it this squarely
LIDAR_ANGLES = np.linspace(-math.pi, math.pi, 360, endpoint=False)
LIDAR_BEAMS = np.column_stack([np.cos(LIDAR_ANGLES), np.sin(LIDAR_ANGLES)])


class Optics:
    def __init__(self, scene: Scene, camera: Camera) -> None:
        self._camera = camera
        self._mujoco = mujoco = native.load("mujoco")
        self._model, self._labels = scene.model, scene.labels
        self._people = scene.people
        self._data, self._glass = mujoco.MjData(self._model), self._model.body("glass")
        try:
            self._gl = mujoco.GLContext(camera.columns, camera.rows)
            self._gl.make_current()
            self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50)
        except Exception as error:  # each GL backend raises its own kinds
            raise native.missing_library("mujoco", error) from None
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._drawn = mujoco.MjvScene(self._model, self._model.ngeom + 1)
        self._drawn.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False
        # Furniture is often one sheet, made to be seen from both sides.
        self._drawn.flags[mujoco.mjtRndFlag.mjRND_CULL_FACE] = not scene.furnished

    def set_doors(self, shut: list[bool]) -> None:
        mujoco = self._mujoco
        self._data.mocap_pos[:, 2] = np.where(shut, 0, -10)
        mujoco.mj_forward(self._model, self._data)
        option, camera, drawn = mujoco.MjvOption(), mujoco.MjvCamera(), self._drawn
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(self._model, self._data, option, None, camera, everything, drawn)
        self._shown: list[tuple[int, Label]] = []
        self._label_of = np.zeros(drawn.ngeom + 1, np.int32)  # by segment: 0, or 1 + its index
        for geom in drawn.geoms[: drawn.ngeom]:
            if label := self._labels.get(geom.objid):
                if not self._shown or self._shown[-1][1] is not label:
                    self._shown.append((geom.objid, label))
                self._label_of[geom.segid + 1] = len(self._shown)
        self._bodies = [geom for geom in drawn.geoms[: drawn.ngeom] if geom.objid in self._people]

    def set_people(self, poses: Sequence[Pose]) -> None:
        for body, pose in zip_longest(self._bodies, poses):
            body.pos = (pose.x, pose.y, STATURE / 2) if pose else OUT_OF_SIGHT

    def ranges(self, pose: Pose) -> Array:
        """One range a beam, and infinity where nothing is within reach."""
        angles, count = LIDAR_ANGLES + pose.yaw, len(LIDAR_ANGLES)
        rays = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)]).ravel()
        origin = np.array([pose.x, pose.y, LIDAR_HEIGHT])
        ranges, _ = self._cast(origin, rays, without=self._glass.id)
        if self._glass.geomnum[0]:
            nearest, normals = self._cast(origin, rays)
            squareness = abs((normals * rays).reshape(-1, 3).sum(axis=1))
            ranges = np.where(squareness > math.cos(GLINT_ANGLE), nearest, ranges)
        return np.where((ranges < 0) | (ranges > LIDAR_RANGE), np.inf, ranges)

    def capture(self, camera: Array, labelled: bool = True) -> tuple[Array, Array, list[Detection]]:
        """Colour, depth, and what the `labels` detector reports, from an optical frame."""
        self._gl.make_current()
        self._aim(camera)
        rgb, buffer = self._render(segmented=False)
        if labelled or self._glass.geomnum[0]:
            colours, buffer = self._render(segmented=True)
        depth = NEAR / (1 - buffer * np.float32(1 - NEAR / FAR))
        depth[depth > MAX_DEPTH] = 0
        if not labelled:
            return rgb, depth, []
        shown = self._label_of[colours[..., 0] + (colours[..., 1].astype(np.int32) << 8)]
        shown[depth == 0] = 0
        least, detections = LEAST_PIXELS * (self._camera.columns / PLAIN_WIDTH) ** 2, []
        for number in np.flatnonzero(np.bincount(shown.ravel())[1:] >= least):
            geom, label = self._shown[number]
            text = label.text if label.text and self._legible(geom, camera[:3, 3]) else ""
            detections.append(Detection(label.kind, shown == number + 1, text))
        return rgb, depth, detections

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def _cast(self, origin: Array, rays: Array, without: int = -1) -> tuple[Array, Array]:
        count, world = len(rays) // 3, (self._model, self._data)
        geoms, ranges, normals = np.zeros(count, np.int32), np.zeros(count), np.zeros(3 * count)
        self._mujoco.mj_multiRay(
            *world, origin, rays, LIDAR_GROUPS, True, without, geoms, ranges, normals, count, FAR
        )
        return ranges, normals

    def _aim(self, camera: Array) -> None:
        top = NEAR * self._camera.rows / 2 / self._camera.lens.fy
        for eye in self._drawn.camera:
            eye.pos, eye.forward, eye.up = camera[:3, 3], camera[:3, 2], -camera[:3, 1]
            eye.frustum_near, eye.frustum_far, eye.frustum_center = NEAR, FAR, 0
            eye.frustum_bottom, eye.frustum_top = -top, top
        headlight = self._drawn.lights[0]
        headlight.pos, headlight.dir = camera[:3, 3], camera[:3, 2]

    def _render(self, segmented: bool) -> tuple[Array, Array]:
        mujoco, size = self._mujoco, (self._camera.rows, self._camera.columns)
        flags, viewport = self._drawn.flags, mujoco.MjrRect(0, 0, *size[::-1])
        flags[mujoco.mjtRndFlag.mjRND_SEGMENT] = flags[mujoco.mjtRndFlag.mjRND_IDCOLOR] = segmented
        rgb, depth = np.empty((*size, 3), np.uint8), np.empty(size, np.float32)
        hidden = self._glass.geomnum[0] * segmented  # depth and labels go through glass
        self._drawn.ngeom -= hidden
        mujoco.mjr_render(viewport, self._drawn, self._context)
        self._drawn.ngeom += hidden
        mujoco.mjr_readPixels(rgb, depth, viewport, self._context)
        return rgb[::-1].copy(), depth[::-1]

    def _legible(self, sign: int, eye: Array) -> bool:
        towards = eye - self._data.geom_xpos[sign]
        facing = self._data.geom_xmat[sign][2::3] @ towards / norm(towards)
        return bool(norm(towards) <= READING_DISTANCE and facing >= math.cos(READING_ANGLE))
