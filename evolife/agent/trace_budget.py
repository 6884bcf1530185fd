"""Keeping the folder of traces within its size."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from evolife.agent.trace import FILE, PICTURES, trace_names

HEADROOM = 0.05  # of the budget, so that the folder is not counted anew after every task


class TraceBudget:
    def __init__(self, root: Path, limit: float) -> None:
        self._root, self._limit = root, limit
        self._spent = float("inf")  # at most; counted after the first task

    def spend(self, newest: Path) -> None:
        """Drops the oldest pictures, and then the oldest traces. The newest stays whole."""
        self._spent += _size(newest.glob("*"))
        if self._spent <= self._limit:
            return
        folders = [self._root / name for name in trace_names(self._root)]
        older = [folder for folder in folders if folder != newest and (folder / FILE).is_file()]
        spent = sum(_size(folder.glob("*")) for folder in (*older, newest))
        target = (1 - HEADROOM) * self._limit if spent > self._limit else spent
        for folder in older:
            if spent > target:
                spent -= _size(pictures := list(folder.glob(PICTURES)))
                for picture in pictures:
                    picture.unlink(missing_ok=True)
        for folder in older:
            if spent > target:
                spent -= _size(folder.glob("*"))
                shutil.rmtree(folder, ignore_errors=True)
        self._spent = spent


def _size(files: Iterable[Path]) -> int:
    total = 0
    for file in files:
        with suppress(FileNotFoundError):  # the console may be dropping pictures too
            total += file.stat().st_size
    return total
