"""`evolife doctor`: listens to a robot for a few seconds, and says what to fix."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any

import rclpy
from lifecycle_msgs.msg import State
from lifecycle_msgs.srv import GetState
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from evolife import extras
from evolife.cancel import Cancel
from evolife.cli.exits import plain
from evolife.config import Config
from evolife.errors import Failure, InputError
from evolife.mapping.frames import seconds
from evolife.memory.database import Database
from evolife.memory.zones import any_keep_out
from evolife.perception.cleaning import without_flying_pixels
from evolife.perception.floor_plane import FloorPlane, blind_spot
from evolife_ros import graph
from evolife_ros.calls import ActionCall, event_of
from evolife_ros.halt import HALTED, latch_file
from evolife_ros.nav2 import actions
from evolife_ros.node import Node
from evolife_ros.owners_masks import OwnersMasks
from evolife_ros.peers import STEADY
from evolife_ros.sensors import CAMERA, LIDAR_AND_MAP, STREAMING, RosSensors, Source

LISTEN_SECONDS = 5.0
LEAST_RATE = 2.0
LEAST_DEPTH = 0.1  # the share of pixels
NEAREST_SCENE = 0.1  # metres
FLOOR_FRAMES = 3
SERVERS = ("behavior_server", "bt_navigator")
Check = Callable[[], str]


class Doctor:
    """Each check returns what it found, or raises what is wrong and how to fix it."""

    def __init__(self, node: Node) -> None:
        self._node, self._config = node, node.config
        self._sensors = RosSensors(node, (*CAMERA, *LIDAR_AND_MAP))
        for stream in self._sensors.streams.values():  # so that their rates can be counted
            node.create_timer(0.005, stream.catch_up, clock=STEADY)
        self._owners_masks = OwnersMasks(node, self._sensors.transform, lambda _: None)
        self._actions = [ActionCall(node, name, kind) for name, kind in actions(node).items()]
        self._states = {name: node.create_client(GetState, f"{name}/get_state") for name in SERVERS}

    def checks(self) -> Iterator[tuple[str, Check]]:
        yield "Clock", self._clock
        for source, stream in self._sensors.streams.items():
            yield stream.topic, partial(self._topic, source)
        yield "TF", self._tf
        yield "Depth", self._depth
        yield "Floor", self._floor
        yield "Nav2", self._nav2
        yield "Memory", self._memory
        yield "Keep-out", self._keep_out
        yield "Model", self._model
        if self._config.detector == "owl":
            yield "Vision", self._vision
        if self._config.speech.enabled:
            yield "Speech", self._speech

    def _clock(self) -> str:
        simulated = self._node.get_parameter("use_sim_time").value
        if simulated != bool(self._node.count_publishers("/clock")):
            state = "Nothing publishes /clock" if simulated else "/clock is published"
            raise InputError(f"{state}. Set use_sim_time to {str(not simulated).lower()}.")
        return "simulated" if simulated else "the computer's"

    def _topic(self, source: Source) -> str:
        node, stream = self._node, self._sensors.streams[source]
        publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(stream.topic))
        wanted = "/".join([*stream.kind.__module__.split(".")[:2], stream.kind.__name__])
        if not publishers:
            listed = node.get_topic_names_and_types()
            others = [n for n, kinds in listed if wanted in kinds and node.count_publishers(n)]
            choices = f" to one of {', '.join(others[:6])}" if others else ""
            raise InputError(f"Nothing publishes it. Start that, or set topics.{source}{choices}.")
        if (kind := publishers[0].topic_type) != wanted:
            raise InputError(f"It is {kind}, not {wanted}. Set topics.{source} to another.")
        qos = publishers[0].qos_profile
        latched = (DurabilityPolicy.TRANSIENT_LOCAL, ReliabilityPolicy.RELIABLE)
        if source == "map" and (qos.durability, qos.reliability) != latched:
            raise InputError("Its QoS is not reliable and transient local. Publish it so.")
        if not (received := stream.newest_first()):
            raise InputError("Nothing arrives. Check its driver, and that the network carries it.")
        if source not in STREAMING:
            return "received"
        stamps = [seconds(message.header.stamp) for message in received]
        rate = (len(stamps) - 1) / max(stamps[0] - stamps[-1], 1e-3) * (stamps[0] > stamps[-1])
        if abs(lag := node.now() - stamps[0]) > self._config.sensor_timeout:
            raise InputError(
                f"Its stamps are {abs(lag):.1f} s {'behind' if lag > 0 else 'ahead of'} this "
                "clock. Check use_sim_time, and keep the computers' clocks together with chrony."
            )
        if rate < LEAST_RATE:
            raise InputError(f"It comes at {rate:.1f} Hz. Raise that to {LEAST_RATE:g} or more.")
        return f"{rate:.0f} Hz"

    def _tf(self) -> str:
        robot, streams = self._config.robot, self._sensors.streams
        frames = {robot.odom_frame: "Start SLAM, or give AMCL its first pose."}
        frames |= {robot.base_frame: "Check the odometry, and robot.base_frame."}
        for message in (m for s in STREAMING if s in streams for m in streams[s].newest_first()):
            frames.setdefault(message.header.frame_id, "Publish its mount, as from the URDF.")
        for frame, fix in frames.items():
            if not self._sensors.transform(frame):
                raise InputError(f"No transform leads from '{frame}' to {robot.map_frame}. {fix}")
        latest = self._sensors.transform(robot.base_frame)
        if latest and self._node.now() - seconds(latest.header.stamp) > self._config.sensor_timeout:
            raise InputError("It is not current. Check the odometry, SLAM or AMCL, and the clocks.")
        return f"{robot.map_frame} to {', '.join(frames)}"

    def _depth(self) -> str:
        streams = self._sensors.streams.values()
        self._tf()
        if self._sensors.trouble() or not all(stream.newest_first() for stream in streams):
            raise InputError("It cannot be checked until the topics and TF are current.")
        self._check_alignment()
        frame = self._sensors.frame()
        frame.check()
        valid = frame.depth[frame.depth > 0]
        if len(valid) < LEAST_DEPTH * frame.depth.size:
            raise InputError("Nearly all of it is holes. Face the robot to a wall 1 to 3 m away.")
        if valid.max() < NEAREST_SCENE:
            raise InputError("It is implausibly near. Integers must be in millimetres.")
        return f"{valid.min():.1f} to {valid.max():.1f} m, from {frame.camera[2, 3]:.2f} m high"

    def _floor(self) -> str:
        if self._sensors.trouble():
            raise InputError("It cannot be checked until the topics and TF are current.")
        plane = FloorPlane()
        for _ in range(FLOOR_FRAMES):
            frame, _ = plane.level(without_flying_pixels(self._sensors.frame()))
        if plane.mount_error is None:
            raise InputError(
                "Depth shows none near where TF has it. Face the robot to open floor that is not "
                f"glossy, and check the camera's mount in the URDF. {blind_spot(frame)}."
            )
        return f"{plane.mount_error}, which is corrected. {blind_spot(frame)}."

    def _check_alignment(self) -> None:
        frames = [self._sensors.streams[source].latest().header.frame_id for source in CAMERA[:2]]
        if frames[0] != frames[1] and not self._config.topics.depth_info:
            raise InputError(
                f"It is in the frame {frames[1]}, and colour in {frames[0]}. Use aligned depth, "
                "or set topics.depth_info."
            )

    def _nav2(self) -> str:
        if missing := [action.name for action in self._actions if not action.ready()]:
            raise InputError(
                f"Nothing serves {', '.join(missing)}. Start Nav2 in this namespace, with spin, "
                "backup and drive_on_heading in behavior_plugins."
            )
        for name, client in self._states.items():
            if client.service_is_ready() and not _is_active(client):
                raise InputError(
                    f"{name} is not active. Nav2 waits for TF from the map, so start SLAM or give "
                    "AMCL its pose, and read the lifecycle manager's log."
                )
        if latch_file(self._config).exists():
            raise HALTED
        return "its four actions are served"

    def _memory(self) -> str:
        if not (path := Path(self._config.memory).expanduser()).exists():
            return f"{path} will be made"
        Database(path, "copy").close()
        return str(path)

    def _keep_out(self) -> str:
        if trouble := self._owners_masks.trouble():
            raise InputError(f"{trouble} Routes cannot obey it until its server and TF give both.")
        node, yours = self._node, self._owners_masks.received
        found = f"routes obey {', '.join(t for t in yours if yours[t]) or 'no mask of yours'}"
        topic = node.resolve_topic_name(graph.KEEP_OUT_INFO)
        readers = {one.node_name for one in node.get_subscriptions_info_by_topic(topic)}
        if readers - {node.get_name(), "waypoints"}:
            return f"{found}, and Nav2 reads {topic}"
        if self._has_zones():
            raise InputError(
                "Nav2 does not know of the saved zones. Add a KeepoutFilter on "
                f"{topic} to its global costmap, and one on "
                f"{node.resolve_topic_name(graph.ZONE_INFO)} to its local costmap."
            )
        return f"{found}. Before you draw a zone, give Nav2 a KeepoutFilter on {topic}"

    def _has_zones(self) -> bool:
        path = Path(self._config.memory).expanduser()
        if not path.exists():
            return False
        with (
            suppress(InputError, Failure),  # a file that cannot be read has a check of its own
            closing(Database(path, "copy")) as database,
            database.transaction(write=False) as session,
        ):
            return any_keep_out(session)
        return False

    def _vision(self) -> str:
        from evolife.perception.networks import networks

        extras.require("vision")
        owl, _ = networks(self._config.vision.detector, self._config.vision.embedder)
        return "on a GPU" if owl.on_gpu else "on the CPU, so only a planner's looks are searched"

    def _speech(self) -> str:
        from evolife.help.audio import Audio
        from evolife.help.speech import Piper, Whisper

        extras.require("speech")
        speech = self._config.speech
        Whisper(speech.recogniser, speech.language)
        audio, (sound, rate) = Audio(speech), Piper(speech.voice).speak("Hello.")
        next(audio.record())
        list(audio.play(sound, rate))
        return "the microphone works, and the speaker has said hello"

    def _model(self) -> str:
        from evolife.agent.llm.probing import abilities_of  # openai is slow to import

        planner = self._config.planner
        if planner.name == "builtin":
            return "none, with the builtin planner"
        return f"{planner.model} gets {abilities_of(planner, Cancel())}"


def _is_active(server: Any) -> bool:
    """One that is stuck on its way there does not answer."""
    answer = server.call_async(GetState.Request())
    answered = event_of(answer).wait(LISTEN_SECONDS)
    return answered and answer.result().current_state.id == State.PRIMARY_STATE_ACTIVE


def report(doctor: Doctor) -> bool:
    healthy = True
    for name, check in doctor.checks():
        try:
            line = f"ok    {name}: {check()}"
        except (InputError, Failure) as problem:
            line, healthy = f"FAIL  {name}: {problem}", False
        print(plain(line), flush=True)
    return healthy


def main(config: str, namespace: str, use_sim_time: str) -> None:
    rules = [f"__ns:=/{namespace.strip('/')}", "/tf:=tf", "/tf_static:=tf_static"]
    arguments = [part for rule in rules for part in ("-r", rule)]
    try:
        rclpy.init(args=["--ros-args", *arguments, "-p", f"use_sim_time:={use_sim_time}"])
        node = Node("evolife_doctor")
        node.config = Config.model_validate_json(config)
        doctor = Doctor(node)
    except Exception as error:  # rclpy has a kind for each bad name
        print(f"evolife: Bad namespace or topic: {plain(str(error))[:200]}", file=sys.stderr)
        sys.exit(2)
    done = threading.Event()

    def spin() -> None:
        while not done.is_set():
            node.spinner.spin_once(0.1)

    (spinning := threading.Thread(target=spin)).start()
    try:
        time.sleep(LISTEN_SECONDS)
        sys.exit(0 if report(doctor) else 1)
    finally:
        done.set()
        spinning.join()
        node.destroy_node()


if __name__ == "__main__":
    main(*sys.argv[1:])
