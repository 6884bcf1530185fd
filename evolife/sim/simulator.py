"""A robot in a world. Its sensors answer in a map frame that starts wherever it woke up."""

import math
import zlib
from collections.abc import Sequence

import numpy as np
import shapely

from evolife.config import Config
from evolife.errors import Failure
from evolife.geometry import Array, Pose
from evolife.mapping.grid import Grid
from evolife.mapping.scan import Scan
from evolife.perception.frame import Detection, Frame
from evolife.ports import Props
from evolife.sim.camera import MAST, Camera
from evolife.sim.catalogue import catalogue_in
from evolife.sim.conditions import CLEAN, Conditions
from evolife.sim.crowd import Crowd, ranges_to_legs
from evolife.sim.defects import PoseError, rocking, spoil_depth, spoil_labels
from evolife.sim.floorplan import ROBOT_RADIUS, Doorway, FloorPlan
from evolife.sim.optics import LIDAR_BEAMS, LIDAR_HEIGHT, LIDAR_RANGE, Optics
from evolife.sim.rearranging import rearranged, titled
from evolife.sim.scene import Scene
from evolife.sim.world import Target, World

TOP_SPEED, TOP_TURN_RATE = 1.0, 2.0
LIDAR_NOISE = 0.005
MAP_EVERY = 0.25  # metres


class Simulator:
    """The robot's `Sensors`, its wheels, and the truth about both."""

    def __init__(
        self,
        world: World,
        camera: Camera = MAST,
        furniture: str = "",
        labelled: bool = True,
        conditions: Conditions = CLEAN,
        seed: int = 0,
    ) -> None:
        """`furniture` is a folder of libraries. With none, objects are drawn as boxes."""
        self.plan, self.camera, self._labelled = FloorPlan(world), camera, labelled
        self.conditions = conditions
        self.true_pose = world.start.pose
        self.shut = self.plan.shut_at_first
        self.plan.check_start()
        self.time = self.driven = 0.0
        self.fallen = False
        self._contacts, self._touching = 0, False
        self._velocity = np.zeros(2)  # metres and radians a second
        self._odom = Pose()
        self._to_map = self.true_pose.inverse()
        self._track = [self.true_pose.xy]
        self._noise = np.random.default_rng(0)
        self._rng = np.random.default_rng(zlib.crc32(f"{seed} {world.start}".encode()))
        self._error = PoseError(conditions, self._rng)
        self.crowd = Crowd(self.plan, conditions, self.true_pose.xy, self._rng)
        self._kinds = sorted({thing.kind for thing in world.objects})
        self._grid = Grid.around(np.zeros((1, 2)), 1.0)
        self._catalogue = catalogue_in(furniture) if furniture else None
        self._optics = Optics(Scene(self.plan, self._catalogue, conditions), camera)
        self._mapped_at = self.true_pose.xy
        # What the sensors show is kept until something moves.
        self._map: Grid | None = None
        self._ranges: Array | None = None
        self._view: tuple[Frame, list[Detection]] | None = None
        self._doors_moved()

    @classmethod
    def for_run(
        cls,
        world: World,
        config: Config,
        camera: Camera = MAST,
        conditions: Conditions = CLEAN,
        seed: int = 0,
    ) -> "Simulator":
        labelled = config.detector == "labels"
        return cls(world, camera.for_run(config), config.furniture, labelled, conditions, seed)

    @property
    def mount(self) -> Array:
        """The camera's optical frame on the base, as TF has it."""
        mount = self.camera.mount
        mount[2, 3] -= self.conditions.base_height
        return mount

    def step(self, speed: float, turn_rate: float, seconds: float) -> None:
        """Drives the differential base. It stops against what it hits, and can still turn."""
        self.time += seconds
        if self.crowd.poses:
            self.crowd.move(seconds, self.true_pose.xy)
            self._view = None
        distance = min(max(speed, -TOP_SPEED), TOP_SPEED) * seconds
        turn = min(max(turn_rate, -TOP_TURN_RATE), TOP_TURN_RATE) * seconds
        if self.fallen or not (distance or turn):
            self._velocity[:], self._touching = 0, False
            return
        moved = self.true_pose @ Pose(yaw=turn / 2) @ Pose(distance) @ Pose(yaw=turn / 2)
        touching = self.crowd.stops(self.true_pose.xy, moved.xy)
        self._contacts += touching and not self._touching
        self._touching = touching
        if touching or (distance and not self.plan.fits(moved.xy, self.shut)):
            distance, moved = 0.0, Pose.at(self.true_pose.xy, moved.yaw)
        self.driven += abs(distance)
        self._velocity[:] = distance / seconds, turn / seconds
        self.follow(moved)
        self.fallen = self.plan.falls(moved.xy)
        jump = self._error.travel(abs(distance) + abs(turn) / 2, self._to_map @ moved)
        self._odom = jump @ self._odom
        if self.true_pose.distance_to(self._mapped_at) >= MAP_EVERY:
            self._extend_map()

    def follow(self, true_pose: Pose) -> None:
        """The robot has driven there, whether by `step` or in another simulator."""
        self.true_pose = true_pose
        self._ranges = self._view = None
        if true_pose.distance_to(self._track[-1]) > 1e-6:
            self._track.append(true_pose.xy)

    def stand_in_the_way(self, targets: Sequence[Target]) -> None:
        """Someone does, if the conditions have it so."""
        if self.conditions.standing_seconds and targets:
            route = self.plan.shortest_path(self.true_pose.xy, targets)
            if route is not None:
                self.crowd.stand_in(route, self.plan)
                self._view = None

    def set_door(self, doorway: Doorway, shut: bool) -> None:
        if shut and doorway.leaf.distance(shapely.Point(self.true_pose.xy)) < ROBOT_RADIUS:
            raise Failure("blocked", f"The robot stands in the door of {doorway.room.name}.")
        (self.shut.add if shut else self.shut.discard)(doorway)
        self._doors_moved()

    def set_doors_of(self, room: str, shut: bool) -> None:
        rooms = self.plan.world.named(room)
        doorways = [way for way in self.plan.doorways if any(way.room is r for r in rooms)]
        if not doorways:
            raise Failure("not_found", f"There is no room named {room} with a door.")
        for doorway in doorways:
            self.set_door(doorway, shut)

    def props(self) -> Props:
        shut = {way.room.name for way in self.shut}
        others = {way.room.name for way in self.plan.doorways} - shut
        return Props(sorted(others), sorted(shut), sorted(titled(self.plan.world)))

    def move_object(self, name: str, to: Pose) -> None:
        """`to` is in the robot's frame."""
        spot, before = (self._to_map.inverse() @ to).xy, self.plan
        self.plan = FloorPlan(rearranged(before, name, spot, self.true_pose.xy))
        doors = dict(zip(before.doorways, self.plan.doorways, strict=True))
        self.shut = {doors[way] for way in self.shut}
        self._optics.close()
        self._optics = Optics(Scene(self.plan, self._catalogue, self.conditions), self.camera)
        self._doors_moved()

    def carry_to(self, true_pose: Pose) -> None:
        """Odometry feels nothing, so the robot's pose stays as it was. SLAM starts a new map."""
        self._to_map = self._to_map @ self.true_pose @ true_pose.inverse()
        self.true_pose = true_pose
        self._track, self._grid = [true_pose.xy], Grid.around(self.pose().xy[None], 1.0)
        self._doors_moved()

    def correct_slam(self, jump: Pose) -> None:
        """Moves the map and the robot on it, as a loop closure does around the robot."""
        self._to_map, self._odom = jump @ self._to_map, jump @ self._odom
        self._adopt(self._grid.moved(jump))

    def load_map(self, grid: Grid) -> None:
        """SLAM carries on from a map in the world frame."""
        self._adopt(grid.moved(self._to_map))

    def take_track(self) -> Array:
        """The true path since the last call, in the world frame."""
        track, self._track = np.array(self._track), [self.true_pose.xy]
        return track

    def take_contacts(self) -> int:
        """How often the robot has driven into a person since the last call."""
        contacts, self._contacts = self._contacts, 0
        return contacts

    def pose(self) -> Pose:
        return self._error.added_to(self._to_map @ self.true_pose)

    def odom(self) -> Pose:
        return self._odom

    def ranges(self) -> Array:
        ranges = self._ranges_among(self.crowd.poses)
        if dip := self._rocking():
            to_floor = LIDAR_HEIGHT / np.maximum(math.tan(dip) * LIDAR_BEAMS[:, 0], 1e-9)
            ranges = np.where(to_floor < np.minimum(ranges, LIDAR_RANGE), to_floor, ranges)
        return ranges

    def scan(self) -> Scan:
        return self._scan_of(self.ranges())

    def map(self) -> Grid:
        """The scans so far, each drawn where the robot took itself to be."""
        if self._map is None:
            known = self._grid.trimmed()
            self._map = known.holding(known.cells.copy())
        return self._map

    def frame(self) -> Frame:
        true, _ = self._look()
        depth = spoil_depth(true, self.conditions, self._rng)
        back, turned_back = -self.conditions.lag_seconds * self._velocity
        pose = self.pose() @ Pose(back, 0, turned_back)
        return Frame(self.time, true.rgb, depth, true.lens, pose.matrix @ self.mount, pose)

    def labels(self, frame: Frame | None = None) -> list[Detection]:
        """The `labels` detector, for the frame that was just taken."""
        return list(spoil_labels(self._look()[1], self._kinds, self.conditions, self._rng))

    def picture_from(self, true_pose: Pose) -> Array:
        return self._optics.capture(true_pose.matrix @ self.camera.mount)[0]

    def close(self) -> None:
        self._optics.close()

    def _rocking(self) -> float:
        return rocking(self.true_pose, self.plan.doorways, self.conditions.sill_height)

    def _ranges_among(self, people: Sequence[Pose]) -> Array:
        if self._ranges is None:
            noise = self._noise.normal(0, LIDAR_NOISE, len(LIDAR_BEAMS))
            self._ranges = self._optics.ranges(self.true_pose) + noise
        return np.minimum(self._ranges, ranges_to_legs(people, self.true_pose, LIDAR_BEAMS))

    def _scan_of(self, ranges: Array) -> Scan:
        pose = self.pose()
        ends = pose.apply(LIDAR_BEAMS * np.minimum(ranges, LIDAR_RANGE)[:, None])
        return Scan(pose.xy, ends, np.isfinite(ranges), self.time)

    def _look(self) -> tuple[Frame, list[Detection]]:
        """What a faultless camera shows, in the world frame."""
        if self._view is None:
            droop = math.radians(self.conditions.pitch_degrees) + self._rocking()
            lean = math.radians(self.conditions.roll_degrees)
            camera = self.true_pose.matrix @ self.camera.mount_tilted(droop, lean)
            self._optics.set_people(self.crowd.poses)
            rgb, depth, found = self._optics.capture(camera, self._labelled)
            self._view = Frame(0.0, rgb, depth, self.camera.lens, camera, self.true_pose), found
        return self._view

    def _adopt(self, grid: Grid) -> None:
        layout = Grid.around(grid.corners)
        self._grid = layout.holding(grid.onto(layout))
        self._doors_moved()

    def _doors_moved(self) -> None:
        self._optics.set_doors([doorway in self.shut for doorway in self.plan.doorways])
        self._ranges = self._view = None
        self._extend_map()

    def _extend_map(self) -> None:
        # SLAM averages out what comes and goes, but not someone who stands still.
        scan = self._scan_of(self._ranges_among(self.crowd.standing))
        self._grid = self._grid.grown(np.vstack([scan.ends - 1, scan.ends + 1]), 3.0)
        scan.draw(self._grid)
        self._map = None
        self._mapped_at = self.true_pose.xy
