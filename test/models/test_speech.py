"""Synthesised speech through the real models, and through a real sound server."""

import os
import random
import subprocess
import time
from contextlib import closing

import numpy as np
import pytest
from worlds import Says, flat

from evolife.bench.story import shipped
from evolife.cancel import Cancel
from evolife.config import SpeechConfig
from evolife.help.speech import RATE, Utterances, Whisper, resampled, voice_file
from evolife.sim.loading import load_world
from evolife.sim.person import SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife.sim.world import Start

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def passer_by():
    """Not the robot's own voice, and without Piper's randomness, so that the test repeats."""
    from piper import PiperVoice, SynthesisConfig

    voice = PiperVoice.load(voice_file("en_US-john-medium"))
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)

    def speak(text):
        sound = np.concatenate([part.audio_float_array for part in voice.synthesize(text, steady)])
        return resampled(sound, voice.config.sample_rate, RATE)

    return speak


def in_a_room(sound):
    sound = np.concatenate([np.zeros(RATE), 0.5 * sound, np.zeros(2 * RATE)])
    return (sound + np.random.default_rng(0).normal(0, 0.005, len(sound))).astype(np.float32)


def first_move(wake, world, answer, memory):
    robot, moves = wake(world, Says(answer), memory=str(memory)), []

    def note(decision):
        moves.extend([decision.arguments] * decision.tool.startswith("navigate"))

    robot.agent.run("Find the parcel", cancel=Cancel(lambda: bool(moves)), report=note)
    return moves[0]


def test_spoken_directions_lead_to_the_same_action_as_their_text(wake, passer_by, tmp_path):
    defaults, world, rng = SpeechConfig(), load_world(shipped("office.yaml")), random.Random(0)
    whisper, differing = Whisper(defaults.recogniser, defaults.language), []
    with closing(Simulator(world)) as simulator:
        guide, cases = SimulatedPerson(simulator), []
        for _ in range(20):
            goal = rng.choice(["printer", "fridge", "television", "toilet", "armchair"])
            start = Start(
                at=(rng.uniform(2, 34), rng.choice([6, 13.6])), heading=rng.uniform(0, 360)
            )
            simulator.follow(start.pose)
            guide.set_targets([goal])
            cases.append((start, guide.ask("Which way?", 1)))
    for n, (start, text) in enumerate(cases):
        heard = whisper.hear(Utterances().feed(in_a_room(passer_by(text)))[0])
        there = world.model_copy(update={"start": start})
        moves = [first_move(wake, there, said, tmp_path / f"{n}-{k}.db")
                 for k, said in enumerate((text, heard))]  # fmt: skip
        differing += [(text, heard)] * (moves[0] != moves[1])
    assert len(differing) <= 2, differing
    print(f"{20 - len(differing)} of 20 led to the same move.")


def test_silence_and_noise_are_no_speech():
    seconds = np.arange(4 * RATE) / RATE
    hum, knocks = 0.3 * np.sin(2 * np.pi * 120 * seconds), (seconds % 0.5 < 0.01) * 0.8
    for sound in (0 * seconds, np.random.default_rng(1).normal(0, 0.2, len(seconds)), hum, knocks):
        assert Utterances().feed(in_a_room(sound)) == []


@pytest.fixture
def sound_server(tmp_path_factory, monkeypatch):
    """Its speaker is heard by its microphone, as in a room."""
    home = tmp_path_factory.mktemp("pulse")
    (home / "alsa.conf").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(home / "alsa.conf"))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{home}/socket")
    modules = [
        f"module-native-protocol-unix auth-anonymous=1 socket={home}/socket",
        "module-null-sink norewinds=1",
    ]
    command = ["pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={one}" for one in modules)]
    own = os.environ | {"HOME": str(home), "XDG_RUNTIME_DIR": str(home)}
    with subprocess.Popen(command, env=own, stderr=subprocess.DEVNULL) as server:
        while subprocess.run(["pactl", "info"], capture_output=True).returncode:
            assert server.poll() is None
            time.sleep(0.1)
        yield server
        server.kill()


def test_the_help_node_speaks_listens_and_takes_tasks(sound_server, passer_by, config, tmp_path):
    from concurrent.futures import ThreadPoolExecutor

    from evolife.errors import Failure
    from evolife_ros import graph, interfaces, msg
    from evolife_ros.calls import wait_until
    from evolife_ros.clients import remote
    from standalone.launcher import launch

    def say(text):
        raw = ["--raw", "--format=float32le", f"--rate={RATE}", "--channels=1"]
        subprocess.run(["pacat", *raw], input=in_a_room(passer_by(text)).tobytes(), check=True)

    settings = config(speech__enabled=True)
    with (
        launch(flat(), settings, tmp_path / "nodes", 1, ["help"]) as running,
        ThreadPoolExecutor(1) as asking,
    ):
        node, log = running.node, tmp_path / "nodes/help.log"
        ask = remote(node, "help", interfaces.HELP).ask
        answers = node.create_publisher(msg.Answer, graph.ANSWER, 10)

        record = [
            "parec",
            "--format=float32le",
            f"--rate={RATE}",
            "--channels=1",
            "--latency-msec=50",
        ]
        with subprocess.Popen(record, stdout=subprocess.PIPE) as listener:
            answer, ear, spoken = (
                asking.submit(ask, "Where is the kitchen?", 60.0),
                Utterances(),
                [],
            )
            while not spoken:
                assert not answer.done()  # as it would be if it took its own voice for an answer
                spoken = ear.feed(np.frombuffer(listener.stdout.read(RATE), np.float32))
            listener.kill()
        assert "the kitchen" in Whisper(settings.speech.recogniser, "en").hear(spoken[0])
        say("Turn left and go five metres.")
        assert "turn left" in answer.result().lower()

        answer = asking.submit(ask, "And now?", 60.0)
        wait_until(lambda: "And now" in log.read_text(), "the question")
        answers.publish(msg.Answer(text="Typed first."))
        assert answer.result() == "Typed first."
        with pytest.raises(Failure, match="Nobody answered"):
            ask("Is anyone there?", 5.0)

        say("Go to the bedroom.")
        say("Robot, go to the study.")
        wait_until(lambda: "Heard the task" in log.read_text(), "the task", 40)
        assert "go to the study" in log.read_text().lower() and "bedroom" not in log.read_text()

        sound_server.kill()
        time.sleep(4)
        with pytest.raises(Failure, match=r"no working (speaker|microphone)"):
            ask("Can you hear me?", 4.0)
