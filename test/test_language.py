import math

import pytest

from evolife.agent.planners.directions import legs
from evolife.words import goals, same_name


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ("Go back to room 625", ["room 625"]),
        ("Could you please take me to the Glass Office?", ["glass office"]),
        ("Find the back door", ["back door"]),
        ("Find my mug in the kitchen", ["my mug"]),
        ("Go to the nearest toilet, then return to the desk.", ["toilet", "desk"]),
        ("kitchen", ["kitchen"]),
        ("Go!", []),
    ],
)
def test_goals(request_, named):
    assert goals(request_) == named


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Room 625", "625", True),
        ("armchair", "Arm  Chair", True),
        ("रसोई", "रसोई", True),
        ("room 625", "room 62", False),
        ("bed", "bed room", False),
        ("desk", "desk lamp", False),
    ],
)
def test_same_name(one, other, same):
    assert same_name(one, other) == same_name(other, one) == same


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Turn left and walk 5 m, then take a right for ten metres.", [(90, 5), (-90, 10)]),
        ("It's behind you, around 3.5 meters.", [(180, 3.5)]),
        ("All right. Bear right for a couple of metres.", [(-45, 2)]),
        ("Straight on, about 30 feet.", [(0, 9)]),
        ("Sorry, no idea.", []),
    ],
)
def test_turns_and_distances(answer, expected):
    assert [(round(math.degrees(turn)), round(m, 1)) for turn, m in legs(answer)] == expected
