"""A floor plan as a MuJoCo model."""

import colorsys
import math
import zlib
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import shapely
from PIL import ImageColor

from evolife import native
from evolife.geometry import Array, Pose, heading, norm
from evolife.sim.floorplan import WALL, Doorway, FloorPlan

CEILING = 2.6
DOOR_HEIGHT = 2.1
SIGN_SIZE = (0.5, 0.2)
SIGN_HEIGHT = 1.45
Colour = tuple[float, float, float, float]
PLASTER: Colour = (0.88, 0.86, 0.8, 1)
GLASS: Colour = (0.5, 0.78, 0.92, 0.2)
FROSTED: Colour = (0.7, 0.85, 0.92, 0.6)
WOOD: Colour = (0.55, 0.35, 0.2, 1)
FRAME: Colour = (0.3, 0.3, 0.33, 1)


@dataclass(frozen=True)
class Label:
    kind: str
    text: str = ""


class Scene:
    """Door `n` is the mocap body `n`, which sinks through the floor to open. Glass is last."""

    def __init__(self, plan: FloorPlan) -> None:
        self._mujoco = mujoco = native.load("mujoco")
        self._spec = spec = mujoco.MjSpec()
        self._labels: dict[str, Label] = {}
        spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0  # eight times faster
        spec.visual.quality.numquads = 1
        spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.55] * 3, [0.2] * 3
        spec.visual.headlight.specular = [0] * 3
        for towards, level in (((0.8, 0.3, -0.6), 0.3), ((-0.3, -0.8, -0.4), 0.12)):
            light = spec.worldbody.add_light(dir=towards, diffuse=[level] * 3, specular=[0] * 3)
            light.type, light.castshadow = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, False

        self._add_floor_and_ceiling(plan)
        self._add_walls(plan.walls_of["solid"], PLASTER, spec.worldbody)
        self._add_walls(plan.walls_of["frosted"], FROSTED, spec.worldbody)
        for doorway in plan.doorways:
            self._add_doorway(doorway, plan)
        for thing in plan.world.objects:
            pose = Pose(*thing.at, math.radians(thing.heading))
            self._label(self._box(pose, thing.size, thing.base, _colour(thing.kind)), thing.kind)
        self._add_walls(plan.walls_of["glass"], GLASS, spec.worldbody.add_body(name="glass"))

        self.model = spec.compile()
        self.labels = {self.model.geom(name).id: label for name, label in self._labels.items()}

    def _box(
        self, pose: Pose, size: tuple[Any, ...], base: float, colour: Colour, body: Any = None
    ) -> Any:
        return (body or self._spec.worldbody).add_geom(
            type=self._mujoco.mjtGeom.mjGEOM_BOX,
            pos=[pose.x, pose.y, base + size[2] / 2],
            quat=[math.cos(pose.yaw / 2), 0, 0, math.sin(pose.yaw / 2)],
            size=np.array(size) / 2,
            rgba=colour,
            contype=0,
            conaffinity=0,
        )

    def _add_walls(self, walls: list[Array], colour: Colour, body: Any) -> None:
        """As one mesh: a floor made from a real map has thousands, and each geom costs time."""
        quads = []
        for start, end in walls:
            middle = Pose.at((start + end) / 2, heading(end - start))
            half = np.array([norm(end - start) + WALL, WALL]) / 2
            corners = middle.apply(half * [[1, 1], [-1, 1], [-1, -1], [1, -1]])
            for one, other in zip(corners, np.roll(corners, -1, axis=0), strict=True):
                quads.append([[*one, 0], [*other, 0], [*other, CEILING], [*one, CEILING]])
        if quads:
            faces = 4 * np.arange(len(quads))[:, None] + [0, 1, 2, 0, 2, 3]
            mesh = self._spec.add_mesh(name=f"walls {len(self._spec.meshes)}")
            mesh.uservert, mesh.userface = np.ravel(quads), faces.ravel()
            mesh.inertia = self._mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            kind = self._mujoco.mjtGeom.mjGEOM_MESH
            body.add_geom(type=kind, meshname=mesh.name, rgba=colour, contype=0, conaffinity=0)

    def _label(self, geom: Any, kind: str, text: str = "") -> None:
        geom.name = f"labelled {len(self._labels)}"
        self._labels[geom.name] = Label(kind, text)

    def _material(self, image: Array) -> Any:
        name = f"material {len(self._spec.materials)}"
        height, width, _ = image.shape
        kind = self._mujoco.mjtTexture.mjTEXTURE_2D
        texture = self._spec.add_texture(name=name, type=kind, width=width, height=height)
        texture.data = image.tobytes()
        material = self._spec.add_material(name=name, specular=0)
        material.textures[self._mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        return material

    def _add_floor_and_ceiling(self, plan: FloorPlan) -> None:
        left, bottom, right, top = plan.floor.bounds
        middle = Pose((left + right) / 2, (bottom + top) / 2)
        size = (right - left + 1, top - bottom + 1, 0.1)
        tile = np.full((32, 32, 3), (150, 155, 162), np.uint8)
        tile[0], tile[:, 0] = 125, 125
        tiles = self._material(tile)
        tiles.texrepeat = size[:2]
        self._box(middle, size, -0.1, (1, 1, 1, 1)).material = tiles.name
        self._box(middle, size, CEILING, (1, 1, 1, 1))

    def _add_doorway(self, doorway: Doorway, plan: FloorPlan) -> None:
        pose, width = doorway.pose, doorway.door.width
        self._box(pose, (width, WALL, CEILING - DOOR_HEIGHT), DOOR_HEIGHT, PLASTER)
        self._box(pose, (width, WALL + 0.02, 0.08), DOOR_HEIGHT - 0.001, FRAME)
        body = self._spec.worldbody.add_body(mocap=True)
        self._label(self._box(pose, (width, WALL / 2, DOOR_HEIGHT), 0, WOOD, body), "shut door")
        if doorway.room.sign:
            self._add_sign(doorway, plan)

    def _add_sign(self, doorway: Doorway, plan: FloorPlan) -> None:
        """Outside the room, on whichever side of the door has more of the room's wall."""
        offset = doorway.door.width / 2 + SIGN_SIZE[0] / 2 + 0.05

        def room_behind(side: int) -> float:
            behind = shapely.Point(doorway.pose.apply([side * offset, -0.9])).buffer(0.8)
            return behind.intersection(doorway.room.footprint).intersection(plan.open_floor).area

        pose = doorway.pose @ Pose(max((1, -1), key=room_behind) * offset, WALL / 2 + 0.005)
        plate = self._box(pose, (*SIGN_SIZE, 0.01), SIGN_HEIGHT, (1, 1, 1, 1))
        # A texture lies on a box's z face, so stand the plate up with that face outwards.
        (ax, ay), (ox, oy) = Pose(yaw=pose.yaw).apply([[-1, 0], [0, 1]])
        quaternion = np.zeros(4)
        self._mujoco.mju_mat2Quat(quaternion, np.array([ax, 0, ox, ay, 0, oy, 0, 1, 0]))
        plate.quat = quaternion
        plate.material = self._material(_lettering(doorway.room.sign)).name
        self._label(plate, "sign", doorway.room.sign)


def _lettering(text: str) -> Array:
    font = cv2.FONT_HERSHEY_DUPLEX
    (width, height), _ = cv2.getTextSize(text, font, 2, 4)
    across = max(width + 30, 200)
    image = np.full((across * 2 // 5, across, 3), (25, 55, 120), np.uint8)
    corner = ((across - width) // 2, (len(image) + height) // 2)
    cv2.putText(image, text, corner, font, 2, (255, 255, 255), 4, cv2.LINE_AA)
    return cv2.resize(image, (256, 128), interpolation=cv2.INTER_AREA)


def _colour(kind: str) -> Colour:
    """A "red mug" is red, or a model would doubt its eyes."""
    if (first := kind.partition(" ")[0]) != kind and first in ImageColor.colormap:
        red, green, blue = ImageColor.getrgb(first)[:3]
        return red / 255, green / 255, blue / 255, 1
    hue = zlib.crc32(kind.encode()) % 360 / 360
    return (*colorsys.hsv_to_rgb(hue, 0.45, 0.75), 1)
