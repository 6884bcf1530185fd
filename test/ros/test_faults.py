"""A short `make faults`, of the kinds that test_safety.py does not cover."""

from standalone.faults import ENDPOINT
from standalone.ordeal import trials

FAULTS = [
    "set the clock back",
    "kill Nav2",
    "shift the map",
    "fill the disk",
    "kill help",
    ENDPOINT,
]


def test_every_promise_outlasts_a_fault(tmp_path):
    done = list(trials(FAULTS, tmp_path, seed=0))
    assert [(trial.fault, trial.broken) for trial in done] == [(fault, []) for fault in FAULTS], (
        done
    )
    causes = {trial.fault: trial.ending.summary for trial in done}
    assert "Nav2" in causes["kill Nav2"] or "action" in causes["kill Nav2"]
    assert "disk" in causes["fill the disk"] or "Cannot write" in causes["fill the disk"]
    assert "unreachable" in causes[ENDPOINT]
