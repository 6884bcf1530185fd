"""A memory service that writes until it is killed, and prints each write that has returned."""

import os
import random
import sys
import time
from itertools import count, islice

import numpy as np

from evolife.config import configure
from evolife.geometry import Pose
from evolife.mapping.grid import Grid
from evolife.memory.records import Event, Fact
from evolife.memory.service import MemoryService


class Still:
    def map(self):
        return Grid.around(np.zeros((1, 2)), 1.0)

    def odom(self):
        return Pose()


def service(path, **values):
    config = configure({"memory": str(path), "meaning_model": "", **values})
    return MemoryService(config, Still(), *[lambda *_: None] * 5)


def write_for_ever(path, run, acknowledge):
    memory = service(path)
    for number in count():
        name = f"run {run} write {number}"
        kind = random.choice(("place", "fact", "event", "scene"))
        if kind == "place":
            memory.remember(name, "", Pose(), [os.urandom(9000)], [], 0)
        elif kind == "fact":
            memory.tell(Fact(name, "in", "hall"), True, Pose())
        elif kind == "event":
            memory.record(Event("task", name, "", "success", Pose()))
        else:
            memory.keep_scene(name, [], Pose(), os.urandom(9000))
        acknowledge(f"{kind}:{name}\n".encode())


def kill_again_and_again(path, times):
    """Forks, since importing anew for each would take minutes."""
    service(path).close()
    for run in range(times):
        random.seed(run)
        acknowledged, pipe = os.pipe()
        if not (child := os.fork()):
            try:
                write_for_ever(path, run, lambda line, pipe=pipe: os.write(pipe, line))
            finally:
                os._exit(1)
        os.close(pipe)
        with os.fdopen(acknowledged) as lines:
            first = "".join(islice(lines, run % 5))  # one in five dies while it opens the file
            time.sleep(random.uniform(0, 0.04))
            os.kill(child, 9)
            print(first + lines.read(), end="", flush=True)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -9


if __name__ == "__main__":
    kill_again_and_again(sys.argv[1], int(sys.argv[2]))
