from concurrent.futures import ThreadPoolExecutor

import pytest
from browsing import until

from evolife import extras
from evolife.errors import InputError
from evolife.help import orders
from evolife.help.desk import Desk


@pytest.mark.parametrize(
    ("heard", "meaning"),
    [
        ("Robot, go to the bus stop.", "task"),
        ("Hey robot! This is the kitchen.", "task"),
        ("Find my mug, robot.", "task"),
        ("Robot, could you stop what you are doing?", "stop"),
        ("Robot, don't move.", "stop"),
        ("Stop robot!", "stop"),
        ("Robot, thank you.", None),
        ("Go to the kitchen.", None),
        ("Go and look at the robot.", None),
    ],
)
def test_only_an_errand_by_its_name_moves_the_robot(heard, meaning):
    order = orders.addressed(heard, "robot") or ""
    assert meaning == (
        "stop" if orders.means_stop(order) else (orders.is_a_task(order) and "task") or None
    )


def test_the_first_answer_wins_and_a_late_one_answers_nothing():
    desk = Desk()
    with ThreadPoolExecutor(1) as asking:
        answer = asking.submit(desk.ask, "Where?", 30)
        until(lambda: desk.question.id)
        first = desk.question.id
        assert desk.answer(first, "Left") and not desk.answer(first, "Right")
        assert answer.result() == "Left"
        answer = asking.submit(desk.ask, "And now?", 1)
        until(lambda: desk.question.id)
        assert not desk.answer(first, "Right") and answer.result() is None


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(extras.PACKAGES, "speech", ("not_installed_here",))
    with pytest.raises(InputError, match=r"pip install '\.\[speech\]'"):
        extras.require("speech")
