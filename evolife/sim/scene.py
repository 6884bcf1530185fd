"""A floor plan as a MuJoCo model."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from evolife import native
from evolife.geometry import Array, Pose
from evolife.sim import solids
from evolife.sim.catalogue import Catalogue
from evolife.sim.conditions import CLEAN, Conditions
from evolife.sim.crowd import BODY_RADIUS, STATURE
from evolife.sim.defects import SILL_WIDTH
from evolife.sim.dressing import Fitting, fit
from evolife.sim.floorplan import Doorway, FloorPlan
from evolife.sim.meshes import Part, corner_normals, parts_of
from evolife.sim.solids import CEILING, Box
from evolife.sim.world import Object

FOR_CAMERA, FOR_LIDAR = 1, 3  # MuJoCo's groups. It draws those under 3.
OUT_OF_SIGHT = (0, 0, -1000)
CREASE = math.radians(35)


@dataclass(frozen=True, eq=False)
class Label:
    """One object's. A piece of furniture is several geoms with the same one."""

    kind: str
    text: str = ""


class Scene:
    """Door `n` is the mocap body `n`, which sinks through the floor to open. Glass is last."""

    def __init__(
        self, plan: FloorPlan, catalogue: Catalogue | None = None, conditions: Conditions = CLEAN
    ) -> None:
        self._mujoco = mujoco = native.load("mujoco")
        self._spec = spec = mujoco.MjSpec()
        self._labels: dict[str, Label] = {}
        self._materials: dict[Part, str] = {}
        spec.visual.quality.offsamples = spec.visual.quality.shadowsize = 0  # eight times faster
        spec.visual.quality.numquads = 1
        spec.visual.global_.offwidth, spec.visual.global_.offheight = 640, 480
        spec.visual.headlight.ambient, spec.visual.headlight.diffuse = [0.55] * 3, [0.2] * 3
        spec.visual.headlight.specular = [0] * 3
        for towards, level in (((0.8, 0.3, -0.6), 0.3), ((-0.3, -0.8, -0.4), 0.12)):
            light = spec.worldbody.add_light(dir=towards, diffuse=[level] * 3, specular=[0] * 3)
            light.type, light.castshadow = mujoco.mjtLightType.mjLIGHT_DIRECTIONAL, False

        self._add_floor_and_ceiling(plan)
        for kind in ("solid", "frosted"):
            self._add_walls(solids.walls(plan, kind), spec.worldbody)
        for doorway in plan.doorways:
            self._add_doorway(doorway, plan)
            if conditions.sill_height:
                size = doorway.door.width, SILL_WIDTH, conditions.sill_height
                self._box(Box(doorway.pose, size, 0, solids.WOOD))
        most_people = conditions.walkers + bool(conditions.standing_seconds)
        people = [self._add_person() for _ in range(most_people)]
        for thing in plan.world.objects:
            box = self._box(solids.furniture(thing))
            if catalogue and (fitting := fit(thing, catalogue, plan)):
                box.group, label = FOR_LIDAR, Label(thing.kind)
                for part in parts_of(fitting.model):
                    self._label(self._add_part(part, fitting, thing), label)
            else:
                self._label(box, Label(thing.kind))
        self._add_walls(solids.walls(plan, "glass"), spec.worldbody.add_body(name="glass"))

        self.model = spec.compile()
        self.labels = {self.model.geom(name).id: label for name, label in self._labels.items()}
        self.people = [self.model.geom(name).id for name in people]
        self.furnished = catalogue is not None

    def _box(self, box: Box, body: Any = None) -> Any:
        return (body or self._spec.worldbody).add_geom(
            type=self._mujoco.mjtGeom.mjGEOM_BOX,
            pos=box.centre,
            quat=[math.cos(box.pose.yaw / 2), 0, 0, math.sin(box.pose.yaw / 2)],
            size=np.array(box.size) / 2,
            rgba=box.colour,
            contype=0,
            conaffinity=0,
        )

    def _add_walls(self, walls: list[Box], body: Any) -> None:
        """As one mesh: a floor made from a real map has thousands, and each geom costs time."""
        quads = []
        for wall in walls:
            half = np.array(wall.size[:2]) / 2
            corners = wall.pose.apply(half * [[1, 1], [-1, 1], [-1, -1], [1, -1]])
            for one, other in zip(corners, np.roll(corners, -1, axis=0), strict=True):
                quads.append([[*one, 0], [*other, 0], [*other, CEILING], [*one, CEILING]])
        if quads:
            faces = 4 * np.arange(len(quads))[:, None] + [0, 1, 2, 0, 2, 3]
            mesh = self._spec.add_mesh(name=f"walls {len(self._spec.meshes)}")
            mesh.uservert, mesh.userface = np.ravel(quads), faces.ravel()
            mesh.inertia = self._mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
            kind, colour = self._mujoco.mjtGeom.mjGEOM_MESH, walls[0].colour
            body.add_geom(type=kind, meshname=mesh.name, rgba=colour, contype=0, conaffinity=0)

    def _add_part(self, part: Part, fitting: Fitting, thing: Object) -> Any:
        vertices = part.vertices * fitting.size
        mesh = self._spec.add_mesh(name=f"part {len(self._spec.meshes)}")
        # MuJoCo wants a volume, even of a flat part. A speck inside the object gives it one.
        speck = len(vertices) + np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
        vertices = np.vstack([vertices, np.eye(4, 3, -1) * 1e-3])
        faces = np.vstack([part.faces, speck])
        mesh.uservert, mesh.userface = vertices.ravel(), faces.ravel()
        mesh.usernormal = corner_normals(vertices, faces, CREASE).ravel()
        mesh.userfacenormal = np.arange(faces.size)
        mesh.inertia = self._mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        pose = fitting.pose
        geom = self._spec.worldbody.add_geom(
            type=self._mujoco.mjtGeom.mjGEOM_MESH,
            meshname=mesh.name,
            pos=(pose.x, pose.y, thing.base + thing.size[2] / 2),
            quat=[math.cos(pose.yaw / 2), 0, 0, math.sin(pose.yaw / 2)],
            group=FOR_CAMERA,
            contype=0,
            conaffinity=0,
        )
        if tint := solids.named_colour(thing.kind):
            geom.rgba = tint
        elif len(part.uv):
            mesh.usertexcoord = np.vstack([part.uv * (1, -1), np.zeros((4, 2))]).ravel()
            mesh.userfacetexcoord = faces.ravel()
            if part not in self._materials:
                self._materials[part] = self._material(part.texture).name
            geom.material = self._materials[part]
        else:
            geom.rgba = [*part.texture[0, 0] / 255, 1]
        return geom

    def _label(self, geom: Any, label: Label) -> None:
        geom.name = f"labelled {len(self._labels)}"
        self._labels[geom.name] = label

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
        tile = np.full((32, 32, 3), (150, 155, 162), np.uint8)
        tile[0], tile[:, 0] = 125, 125
        for slab in solids.floor(plan):
            tiles = self._material(tile)
            tiles.texrepeat = slab.size[:2]
            self._box(slab).material = tiles.name
        for box in (*solids.stairs(plan), solids.ceiling(plan)):
            self._box(box)

    def _add_person(self) -> str:
        """Out of sight, until the optics place it."""
        body = self._spec.worldbody.add_geom(
            type=self._mujoco.mjtGeom.mjGEOM_CYLINDER,
            pos=OUT_OF_SIGHT,
            size=(BODY_RADIUS, STATURE / 2, 0),
            rgba=solids.FRAME,
            group=FOR_CAMERA,
            contype=0,
            conaffinity=0,
        )
        self._label(body, Label("person"))
        return body.name

    def _add_doorway(self, doorway: Doorway, plan: FloorPlan) -> None:
        for box in solids.above(doorway):
            self._box(box)
        body = self._spec.worldbody.add_body(mocap=True)
        self._label(self._box(solids.leaf(doorway), body), Label("shut door"))
        if doorway.room.sign:
            self._add_sign(solids.sign(doorway, plan), doorway.room.sign)

    def _add_sign(self, box: Box, text: str) -> None:
        plate = self._box(box)
        # A texture lies on a box's z face, so stand the plate up with that face outwards.
        (ax, ay), (ox, oy) = Pose(yaw=box.pose.yaw).apply([[-1, 0], [0, 1]])
        quaternion = np.zeros(4)
        self._mujoco.mju_mat2Quat(quaternion, np.array([ax, 0, ox, ay, 0, oy, 0, 1, 0]))
        plate.quat = quaternion
        plate.material = self._material(solids.lettering(text)).name
        self._label(plate, Label("sign", text))
