"""The microphone and the speaker, through PortAudio."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from queue import Empty, Queue
from typing import Any

from evolife.config import SpeechConfig
from evolife.errors import Failure, InputError
from evolife.geometry import Array
from evolife.help.speech import RATE, resampled

BLOCK = 0.2  # seconds
SILENT_FOR = 3.0  # seconds with no samples at all, after which a microphone has gone


class Audio:
    def __init__(self, config: SpeechConfig) -> None:
        try:
            import sounddevice
        except OSError:
            install = "On Debian or Ubuntu: sudo apt-get install libportaudio2"
            raise InputError(f"Speech needs PortAudio. {install}") from None
        self._sound = sounddevice
        self._names = {"input": config.microphone or None, "output": config.speaker or None}

    def record(self) -> Iterator[Array]:
        """Blocks of sound at the models' rate, until the microphone fails."""
        blocks: Queue[Array] = Queue()
        with self._device("input", "microphone") as (rate, options):
            options |= {"blocksize": round(BLOCK * rate)}
            keep = lambda block, *_: blocks.put(block[:, 0].copy())  # noqa: E731
            with self._sound.InputStream(callback=keep, **options):
                while True:
                    yield resampled(blocks.get(timeout=SILENT_FOR), rate, RATE)

    def play(self, sound: Array, rate: int) -> Generator[None, None, None]:
        """Yields after each block. Stop iterating to fall silent."""
        with (
            self._device("output", "speaker") as (own_rate, options),
            self._sound.OutputStream(**options) as stream,
        ):
            sound, step = resampled(sound, rate, own_rate), round(BLOCK * own_rate)
            for start in range(0, len(sound), step):
                stream.write(sound[start : start + step])
                yield

    @contextmanager
    def _device(self, kind: str, noun: str) -> Iterator[tuple[int, dict[str, Any]]]:
        """At its own rate, since a bare ALSA device converts none."""
        try:
            name = self._names[kind]
            rate = round(self._sound.query_devices(name, kind)["default_samplerate"])
            yield rate, {"device": name, "samplerate": rate, "channels": 1, "dtype": "float32"}
        except (self._sound.PortAudioError, ValueError, Empty) as error:
            cause = " ".join(str(error).split())[:100] or "it gives no sound"
            raise Failure("unavailable", f"The robot has no working {noun} ({cause}).") from None
