import math
from itertools import pairwise

import numpy as np
import pytest
from worlds import flat

from evolife.agent.results import Outcome
from evolife.bench import metrics
from evolife.bench.scoring import score_task
from evolife.bench.tasks import Attempt, Task
from evolife.sim.floorplan import FloorPlan


def test_stage_scores_match_the_published_examples():
    assert metrics.isr([True, False, True]) == pytest.approx(2 / 3)
    assert metrics.csr([True, False, True]) == pytest.approx(4 / 9)
    assert metrics.csr([True, True, False]) == pytest.approx(2 / 3)
    assert metrics.cgt([True, False, True], [5, 10, 5]) == pytest.approx(1 / 3)


def test_spl():
    assert metrics.spl(True, 4, 8) == 0.5
    assert metrics.spl(True, 0.2, 0.8) == 1
    assert metrics.spl(False, 4, 4) == 0


def test_ndtw_is_plain_dynamic_time_warping():
    rng = np.random.default_rng(0)
    path, reference = rng.random((9, 2)) * 5, rng.random((6, 2)) * 5
    table = np.full((10, 7), np.inf)
    table[0, 0] = 0
    for i, j in np.ndindex(9, 6):
        before = min(table[i, j], table[i + 1, j], table[i, j + 1])
        table[i + 1, j + 1] = math.dist(path[i], reference[j]) + before
    expected = math.exp(-table[-1, -1] / (3 * 6))
    assert metrics.ndtw(path, reference) == pytest.approx(expected)
    assert metrics.ndtw(np.repeat(path, 2, axis=0), reference) == pytest.approx(expected)


def test_intervals():
    assert metrics.wilson(81, 100) == pytest.approx((0.722, 0.875), abs=1e-3)
    values = np.random.default_rng(0).normal(50, 10, 400)
    low, high = metrics.bootstrap([[value] for value in values])
    assert (high - low) / 2 == pytest.approx(1.96 * 10 / 20, rel=0.1)


@pytest.mark.parametrize(
    ("status", "xs", "cause", "spl"),
    [
        ("success", [1.5, 3.3], None, 100),
        ("success", [1.5, 0.6, 3.3], None, 50),
        ("success", [1.5, 2.5], "stopped_elsewhere", 0),
        ("success", [1.5, 3.5, 2.5], "passed_the_target", 0),
        ("out_of_time", [1.5, 3.5], "out_of_time", 0),
    ],
)
def test_a_task_is_scored_from_its_true_path(status, xs, cause, spl):
    path = np.array([[x + 0.001, 2] for x in xs])
    outcome, task = Outcome(status, "", 1, 1, 0, 0, 0, 0, ""), Task("", [["cabinet"]])
    record = score_task(FloorPlan(flat()), task, 1.0, Attempt(outcome, [path], 1))
    assert (record["cause"], record["success"]) == (cause, cause is None)
    assert record["spl"] == pytest.approx(spl, abs=1.5)
    assert record["ne"] == pytest.approx(max(3.3 - xs[-1], 0), abs=0.06)


def test_stages_count_only_if_the_robot_also_ends_at_the_last():
    cabinet, desk, away = [3.5, 2], [1.2, 1.5], [3.6, 4]
    task, outcome = Task("", [["cabinet"], ["desk"]]), Outcome("success", "", 1, 1, 0, 0, 0, 0, "")
    for stops, success in (
        ([cabinet, desk], True),
        ([cabinet, desk, away], False),
        ([desk], False),
    ):
        legs = [np.array(pair) for pair in pairwise([[2, 2], *stops])]
        tried = Attempt(outcome, legs, len(legs))
        assert score_task(FloorPlan(flat()), task, 1.0, tried)["success"] == success
