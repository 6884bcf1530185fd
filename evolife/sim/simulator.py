"""A robot in a world. Its sensors answer in a map frame that starts wherever it woke up."""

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
from evolife.sim.floorplan import ROBOT_RADIUS, Doorway, FloorPlan
from evolife.sim.optics import LIDAR_ANGLES, LIDAR_RANGE, Optics
from evolife.sim.rearranging import rearranged, titled
from evolife.sim.scene import Scene
from evolife.sim.world import World

TOP_SPEED, TOP_TURN_RATE = 1.0, 2.0
LIDAR_NOISE = 0.005
MAP_EVERY = 0.25  # metres


class Simulator:
    def __init__(
        self, world: World, camera: Camera = MAST, furniture: str = "", labelled: bool = True
    ) -> None:
        """`furniture` is a folder of libraries. With none, objects are drawn as boxes."""
        self.plan, self.camera, self._labelled = FloorPlan(world), camera, labelled
        self.true_pose = world.start.pose
        self.shut = self.plan.shut_at_first
        self.plan.check_start()
        self.time = self.driven = 0.0
        self._odom = Pose()
        self._to_map = self.true_pose.inverse()
        self._track = [self.true_pose.xy]
        self._noise = np.random.default_rng(0)
        self._grid = Grid.around(np.zeros((1, 2)), 1.0)
        self._catalogue = catalogue_in(furniture) if furniture else None
        self._optics = Optics(Scene(self.plan, self._catalogue), camera)
        self._mapped_at = self.true_pose.xy
        # What the sensors show is kept until the robot or a door moves.
        self._map: Grid | None = None
        self._ranges: Array | None = None
        self._view: tuple[Array, Array, list[Detection]] | None = None
        self._doors_moved()

    @classmethod
    def for_run(cls, world: World, config: Config, camera: Camera = MAST) -> "Simulator":
        return cls(world, camera.for_run(config), config.furniture, config.detector == "labels")

    def step(self, speed: float, turn_rate: float, seconds: float) -> None:
        """Drives the differential base. It stops against what it hits, and can still turn."""
        self.time += seconds
        distance = min(max(speed, -TOP_SPEED), TOP_SPEED) * seconds
        half_turn = Pose(yaw=min(max(turn_rate, -TOP_TURN_RATE), TOP_TURN_RATE) * seconds / 2)
        if not distance and not half_turn.yaw:
            return
        moved = self.true_pose @ half_turn @ Pose(distance) @ half_turn
        if not distance or self.plan.fits(moved.xy, self.shut):
            self.driven += abs(distance)
            self.follow(moved)
        else:
            self.follow(Pose.at(self.true_pose.xy, moved.yaw))
        if self.true_pose.distance_to(self._mapped_at) >= MAP_EVERY:
            self._extend_map()

    def follow(self, true_pose: Pose) -> None:
        """The robot has driven there, whether by `step` or in another simulator."""
        self.true_pose = true_pose
        self._ranges = self._view = None
        if true_pose.distance_to(self._track[-1]) > 1e-6:
            self._track.append(true_pose.xy)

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
        self._optics = Optics(Scene(self.plan, self._catalogue), self.camera)
        self._doors_moved()

    def carry_to(self, true_pose: Pose) -> None:
        """Odometry feels nothing, so the robot's pose stays as it was. SLAM starts a new map."""
        self._to_map, self.true_pose = self.pose() @ true_pose.inverse(), true_pose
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

    def pose(self) -> Pose:
        return self._to_map @ self.true_pose

    def odom(self) -> Pose:
        return self._odom

    def ranges(self) -> Array:
        if self._ranges is None:
            noise = self._noise.normal(0, LIDAR_NOISE, len(LIDAR_ANGLES))
            self._ranges = self._optics.ranges(self.true_pose) + noise
        return self._ranges

    def scan(self) -> Scan:
        pose, ranges = self.pose(), self.ranges()
        beams = np.column_stack([np.cos(LIDAR_ANGLES), np.sin(LIDAR_ANGLES)])
        ends = pose.apply(beams * np.minimum(ranges, LIDAR_RANGE)[:, None])
        return Scan(pose.xy, ends, np.isfinite(ranges))

    def map(self) -> Grid:
        """What a faultless SLAM would have built from the scans so far."""
        if self._map is None:
            known = self._grid.trimmed()
            self._map = known.holding(known.cells.copy())
        return self._map

    def frame(self) -> Frame:
        pose, (rgb, depth, _) = self.pose(), self._look()
        return Frame(self.time, rgb, depth, self.camera.lens, pose.matrix @ self.camera.mount, pose)

    def labels(self, frame: Frame | None = None) -> list[Detection]:
        """The `labels` detector, for the frame that was just taken."""
        return self._look()[2]

    def picture_from(self, true_pose: Pose) -> Array:
        return self._optics.capture(true_pose)[0]

    def close(self) -> None:
        self._optics.close()

    def _look(self) -> tuple[Array, Array, list[Detection]]:
        self._view = self._view or self._optics.capture(self.true_pose, self._labelled)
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
        scan = self.scan()
        self._grid = self._grid.grown(np.vstack([scan.ends - 1, scan.ends + 1]), 3.0)
        scan.draw(self._grid)
        self._map = None
        self._mapped_at = self.true_pose.xy
