"""The help node on a real sound server."""

import os
import subprocess
import time

import numpy as np
import pytest
from speaking import in_a_room, passer_by
from worlds import flat

from evolife.help.speech import RATE, Utterances, Whisper

pytestmark = pytest.mark.models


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


def test_the_help_node_speaks_listens_and_takes_tasks(sound_server, config, tmp_path):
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
