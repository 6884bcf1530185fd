"""The simulated camera and lidar, in the world frame."""

import math

import numpy as np

from evolife import native
from evolife.geometry import Array, Pose, norm
from evolife.perception.frame import MAX_DEPTH, Detection
from evolife.sim.camera import HEIGHT, WIDTH, Camera
from evolife.sim.scene import Scene

NEAR, FAR = 0.05, 100.0
LEAST_PIXELS = 25
READING_DISTANCE = 3.5
READING_ANGLE = math.radians(78)

LIDAR_HEIGHT = 0.15
LIDAR_RANGE = 12.0
GLINT_ANGLE = math.radians(2.5)  # glass returns only beams that meet it this squarely
LIDAR_ANGLES = np.linspace(-math.pi, math.pi, 360, endpoint=False)


class Optics:
    def __init__(self, scene: Scene, camera: Camera) -> None:
        self._camera = camera
        self._mujoco = mujoco = native.load("mujoco")
        self._model, self._labels = scene.model, scene.labels
        self._data, self._glass = mujoco.MjData(self._model), self._model.body("glass")
        try:
            self._gl = mujoco.GLContext(WIDTH, HEIGHT)
            self._gl.make_current()
            self._context = mujoco.MjrContext(self._model, mujoco.mjtFontScale.mjFONTSCALE_50)
        except Exception as error:  # each GL backend raises its own kinds
            raise native.missing_library("mujoco", error) from None
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        self._drawn = mujoco.MjvScene(self._model, self._model.ngeom + 1)
        self._drawn.flags[mujoco.mjtRndFlag.mjRND_REFLECTION] = False

    def set_doors(self, shut: list[bool]) -> None:
        mujoco = self._mujoco
        self._data.mocap_pos[:, 2] = np.where(shut, 0, -10)
        mujoco.mj_forward(self._model, self._data)
        option, camera, drawn = mujoco.MjvOption(), mujoco.MjvCamera(), self._drawn
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(self._model, self._data, option, None, camera, everything, drawn)
        self._geom_of = {geom.segid + 1: geom.objid for geom in drawn.geoms[: drawn.ngeom]}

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

    def capture(self, pose: Pose) -> tuple[Array, Array, list[Detection]]:
        """Colour, depth, and what the `labels` detector reports."""
        camera = pose.matrix @ self._camera.mount
        self._gl.make_current()
        self._aim(camera)
        rgb, _ = self._render(segmented=False)
        colours, buffer = self._render(segmented=True)
        depth = NEAR / (1 - buffer * np.float32(1 - NEAR / FAR))
        depth[depth > MAX_DEPTH] = 0
        segments = colours[..., 0] + (colours[..., 1].astype(np.int32) << 8)
        segments[depth == 0] = 0
        detections = []
        for segment in np.flatnonzero(np.bincount(segments.ravel()) >= LEAST_PIXELS):
            geom = self._geom_of.get(segment, -1)
            if label := self._labels.get(geom):
                text = label.text if label.text and self._legible(geom, camera[:3, 3]) else ""
                detections.append(Detection(label.kind, segments == segment, text))
        return rgb, depth, detections

    def close(self) -> None:
        self._gl.make_current()
        self._context.free()
        self._gl.free()

    def _cast(self, origin: Array, rays: Array, without: int = -1) -> tuple[Array, Array]:
        count, world = len(rays) // 3, (self._model, self._data)
        geoms, ranges, normals = np.zeros(count, np.int32), np.zeros(count), np.zeros(3 * count)
        self._mujoco.mj_multiRay(
            *world, origin, rays, None, True, without, geoms, ranges, normals, count, FAR
        )
        return ranges, normals

    def _aim(self, camera: Array) -> None:
        top = NEAR * HEIGHT / 2 / self._camera.lens.fy
        for eye in self._drawn.camera:
            eye.pos, eye.forward, eye.up = camera[:3, 3], camera[:3, 2], -camera[:3, 1]
            eye.frustum_near, eye.frustum_far, eye.frustum_center = NEAR, FAR, 0
            eye.frustum_bottom, eye.frustum_top = -top, top
        headlight = self._drawn.lights[0]
        headlight.pos, headlight.dir = camera[:3, 3], camera[:3, 2]

    def _render(self, segmented: bool) -> tuple[Array, Array]:
        mujoco = self._mujoco
        flags, viewport = self._drawn.flags, mujoco.MjrRect(0, 0, WIDTH, HEIGHT)
        flags[mujoco.mjtRndFlag.mjRND_SEGMENT] = flags[mujoco.mjtRndFlag.mjRND_IDCOLOR] = segmented
        rgb, depth = np.empty((HEIGHT, WIDTH, 3), np.uint8), np.empty((HEIGHT, WIDTH), np.float32)
        hidden = self._glass.geomnum[0] * segmented  # depth and labels go through glass
        self._drawn.ngeom -= hidden
        mujoco.mjr_render(viewport, self._drawn, self._context)
        self._drawn.ngeom += hidden
        mujoco.mjr_readPixels(rgb, depth if segmented else None, viewport, self._context)
        return rgb[::-1].copy(), depth[::-1]

    def _legible(self, sign: int, eye: Array) -> bool:
        towards = eye - self._data.geom_xpos[sign]
        facing = self._data.geom_xmat[sign][2::3] @ towards / norm(towards)
        return bool(norm(towards) <= READING_DISTANCE and facing >= math.cos(READING_ANGLE))
