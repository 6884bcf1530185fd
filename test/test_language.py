import math

import pytest

from evolife.agent.planners.directions import affirms, legs, says_arrived
from evolife.words import goals, same_name


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ("Go back to room 625", ["room 625"]),
        ("Could you please take me to the Glass Office?", ["glass office"]),
        ("Find the back door", ["back door"]),
        ("Find my mug in the kitchen", ["my mug in the kitchen"]),
        ("Go to the nearest toilet, then return to the desk.", ["toilet", "desk"]),
        ("kitchen, please", ["kitchen"]),
        ("Go!", []),
    ],
)
def test_goals(request_, named):
    assert [goal.name for goal in goals(request_)] == named


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Room 625", "625", True),
        ("armchair", "Arm  Chair", True),
        ("रसोई", "रसोई", True),
        ("bench", "benches", True),
        ("glass", "glasses", True),
        ("bed", "beds", True),
        ("Room 1.12", "Room 11.2", False),
        ("Room 12S", "Room 12", False),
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
        ("Twenty-five metres to your left", [(90, 25)]),
        ("After four or five metres turn right.", [(0, 4.5), (-90, None)]),
        ("3 m ahead and 2 m to the left", [(0, 3), (90, 2)]),
        ("Ahead and a bit to the right, 6m or so.", [(-45, 6)]),
        ("Go 4 metres, passing the sofa on your left, then hang a right.", [(0, 4), (-90, None)]),
        ("It's right behind the sofa, two metres to your left.", [(90, 2)]),
        ("Don't go left. Go right for ten steps.", [(-90, 7)]),
        ("At your two o'clock, some five metres away.", [(-60, 5)]),
        ("Turn around, then go left for 3 metres", [(270, 3)]),
        ("Turn right at the desk and go one and a half metres.", [(-90, 1.5)]),
        ("Turn left, right after the sofa.", [(90, None)]),
        ("Sorry, no idea.", []),
    ],
)
def test_turns_and_distances(answer, expected):
    heard = [(round(math.degrees(leg.turn)), leg.metres) for leg in legs(answer)]
    assert heard == [(turn, pytest.approx(metres)) for turn, metres in expected]


@pytest.mark.parametrize(
    ("answer", "arrived", "yes"),
    [
        ("You're there already.", True, True),
        ("Yes, that's right.", False, True),
        ("Go straight for six metres and you're there.", False, False),
        ("Keep going until you are there.", False, False),
        ("I don't think you're there yet.", False, False),
        ("Sure, it's 5 m to your left.", False, False),
    ],
)
def test_directions_are_not_taken_for_an_arrival(answer, arrived, yes):
    assert (says_arrived(answer), affirms(answer)) == (arrived, yes)
