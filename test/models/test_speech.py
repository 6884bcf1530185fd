"""Synthesised speech through the real models."""

import random
from contextlib import closing

import numpy as np
import pytest
from speaking import in_a_room, passer_by
from worlds import Says

from evolife.bench.story import shipped
from evolife.cancel import Cancel
from evolife.config import SpeechConfig
from evolife.help.speech import RATE, Utterances, Whisper
from evolife.sim.loading import load_world
from evolife.sim.person import SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife.sim.world import Start

pytestmark = pytest.mark.models


def first_move(wake, world, answer, memory):
    robot, moves = wake(world, Says(answer), memory=str(memory)), []

    def note(decision):
        moves.extend([decision.arguments] * decision.tool.startswith("navigate"))

    robot.agent.run("Find the parcel", cancel=Cancel(lambda: bool(moves)), report=note)
    return moves[0]


def test_spoken_directions_lead_to_the_same_action_as_their_text(wake, tmp_path):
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
