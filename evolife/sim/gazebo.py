"""A world as files for Gazebo: its SDF, its signs' pictures, and ros_gz_bridge's topics."""

from pathlib import Path

import jinja2
import yaml
from PIL import Image

from evolife.config import TopicsConfig
from evolife.sim import camera, floorplan, optics, solids
from evolife.sim.floorplan import Doorway, FloorPlan
from evolife.sim.world import World

WORLD_FILE, BRIDGE_FILE = "world.sdf", "bridge.yaml"
TRUTH = "sim/truth"
DOOR_LIFT = solids.DOOR_HEIGHT + 0.05


def frosted(world: World) -> World:
    """Gazebo's lidar and depth see all glass."""
    rooms = [
        r.model_copy(update={"walls": r.walls.replace("glass", "frosted")}) for r in world.rooms
    ]
    return world.model_copy(update={"rooms": rooms})


def door_topic(number: int) -> str:
    return f"sim/door_{number}"


def door_position(doorway: Doorway, shut: bool) -> float:
    """A door opens by rising. Its joint counts from where it starts."""
    return DOOR_LIFT * (doorway.door.shut - shut)


def export(world: World, folder: Path, speed: float = 1.0) -> None:
    plan = FloorPlan(frosted(world))
    plan.check_start()
    folder.mkdir(parents=True, exist_ok=True)
    signs = {}
    for number, doorway in enumerate(plan.doorways):
        if doorway.room.sign:
            signs[name := f"sign_{number}.png"] = solids.sign(doorway, plan)
            Image.fromarray(solids.lettering(doorway.room.sign)).save(folder / name)
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {"camera": camera, "floorplan": floorplan, "optics": optics}
    templates.globals |= {"solids": solids, "door_topic": door_topic, "lift": DOOR_LIFT}
    sdf = templates.get_template(WORLD_FILE).render(plan=plan, signs=signs, speed=speed)
    (folder / WORLD_FILE).write_text(sdf)
    (folder / BRIDGE_FILE).write_text(yaml.safe_dump(_bridged(plan), sort_keys=False))


def _bridged(plan: FloorPlan) -> list[dict[str, str]]:
    topics = TopicsConfig()
    outputs = [
        ("/clock", "clock", "rosgraph_msgs/msg/Clock", "Clock"),
        ("tf", "tf", "tf2_msgs/msg/TFMessage", "Pose_V"),
        ("odom", "odom", "nav_msgs/msg/Odometry", "Odometry"),
        (TRUTH, "truth", "nav_msgs/msg/Odometry", "Odometry"),
        (topics.scan, "scan", "sensor_msgs/msg/LaserScan", "LaserScan"),
        (topics.color, "camera/image", "sensor_msgs/msg/Image", "Image"),
        (topics.depth, "camera/depth_image", "sensor_msgs/msg/Image", "Image"),
        (topics.camera_info, "camera/camera_info", "sensor_msgs/msg/CameraInfo", "CameraInfo"),
    ]
    doors = map(door_topic, range(len(plan.doorways)))
    inputs = [
        ("cmd_vel", "cmd_vel", "geometry_msgs/msg/Twist", "Twist"),
        *((door, door, "std_msgs/msg/Float64", "Double") for door in doors),
    ]
    return [
        {
            "ros_topic_name": in_ros,
            "gz_topic_name": f"/{in_gazebo}",
            "ros_type_name": ros_type,
            "gz_type_name": f"gz.msgs.{gazebo_type}",
            "direction": direction,
        }
        for direction, entries in (("GZ_TO_ROS", outputs), ("ROS_TO_GZ", inputs))
        for in_ros, in_gazebo, ros_type, gazebo_type in entries
    ]
