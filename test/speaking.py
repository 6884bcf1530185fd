"""A passer-by's speech, as a microphone would hear it."""

from functools import cache

import numpy as np

from evolife.help.speech import RATE, resampled, voice_file


@cache
def _voice():
    from piper import PiperVoice

    return PiperVoice.load(voice_file("en_US-john-medium"))


def passer_by(text):
    """Not the robot's own voice, and without Piper's randomness, so that the test repeats."""
    from piper import SynthesisConfig

    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)
    sound = np.concatenate([part.audio_float_array for part in _voice().synthesize(text, steady)])
    return resampled(sound, _voice().config.sample_rate, RATE)


def in_a_room(sound):
    sound = np.concatenate([np.zeros(RATE), 0.5 * sound, np.zeros(2 * RATE)])
    return (sound + np.random.default_rng(0).normal(0, 0.005, len(sound))).astype(np.float32)
