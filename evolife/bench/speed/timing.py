"""A stopwatch, and a row of the table."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from evolife.bench.scoring import Record
from evolife.errors import Failure


class Disagreement(Failure):
    """Our answer is not as good as the baseline's, so its time means nothing."""

    def __init__(self, message: str) -> None:
        super().__init__("unavailable", message)


@contextmanager
def timed(times: list[float]) -> Iterator[None]:
    """Appends the block's milliseconds."""
    began = time.perf_counter()
    yield
    times.append(1000 * (time.perf_counter() - began))


def row(
    name: str, ours: Sequence[float], baseline: str, theirs: Sequence[float], percentile: int = 50
) -> Record:
    ours_ms, baseline_ms = (round(float(np.percentile(t, percentile)), 2) for t in (ours, theirs))
    return {"name": name, "ours_ms": ours_ms, "baseline": baseline, "baseline_ms": baseline_ms}
