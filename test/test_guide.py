import base64
import re
from contextlib import closing

import pytest
from worlds import flat

from evolife import jpeg
from evolife.agent.planners.directions import legs
from evolife.bench.model_guide import ModelGuide
from evolife.config import PlannerConfig
from evolife.sim.person import Manner, SimulatedPerson
from evolife.sim.simulator import Simulator


@pytest.fixture(scope="module")
def simulator():
    with closing(Simulator(flat((3.4, 2, 90), plant={"name": "plant#7"}))) as simulator:
        yield simulator


def answers(simulator, target, question="Which way?", count=20, **manner):
    guide = SimulatedPerson(simulator, Manner(**manner))
    guide.set_targets([target])
    return [guide.ask(question, 1) for _ in range(count)]


def test_the_wording_varies_and_the_meaning_does_not(simulator):
    said = answers(simulator, "plant#7")
    assert len(set(said)) > 15
    assert len({tuple((leg.turn, leg.metres) for leg in legs(answer)) for answer in said}) == 1
    assert not any(re.search(r"degree|\d\.\d|#|\(", answer) for answer in said)


def test_only_a_full_guide_confirms(simulator):
    assert answers(simulator, "cabinet", "Is this it?", 1) == ["Yes, you're there."]
    assert answers(simulator, "bed", "Is this it?", 1)[0].startswith("No.")
    for target in ("cabinet", "bed"):
        [answer] = answers(simulator, target, "Is this it?", 1, confirms=False)
        assert not re.search(r"\b(yes|no|there)\b", answer.lower())


def test_it_can_be_silent_wrong_and_vague(simulator):
    said = answers(simulator, "bed", count=60, silent=0.25, wrong=0.25, vague=0.25)
    spoken = [answer for answer in said if answer]
    vague = [answer for answer in spoken if "metre" not in answer]
    wrong = [answer for answer in spoken if "metre" in answer and "room 12" not in answer]
    assert all(6 <= count <= 24 for count in (said.count(None), len(vague), len(wrong)))


def test_a_model_guides_from_the_route_and_the_targets_view(simulator, model):
    model.replies = [{"role": "assistant", "content": "Out of the door, then right."}]
    guide = ModelGuide(PlannerConfig(model="m", base_url=model.url), simulator, Manner(), "")
    guide.set_targets(["bed"])
    assert guide.ask("Where is the bed?", 1) == "Out of the door, then right."
    text, _, view = model.requests[0]["messages"][1]["content"]
    assert "has not arrived" in text["text"] and "Where is the bed?" in text["text"]
    picture = jpeg.decode(base64.b64decode(view["image_url"]["url"].partition(",")[2]))
    assert picture.shape == (240, 320, 3)
