"""What the open pages show. It is gathered once for all of them, and only while there are any.

A page gets the latest of each topic whenever it is ready for more, so a slow one skips and holds
nothing up.
"""

import base64
import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, astuple
from typing import Any

from evolife import jpeg
from evolife.console.history import History
from evolife.console.robot import Robot
from evolife.console.tasks import Tasks
from evolife.errors import Failure
from evolife.mapping.plan import placement, png_of
from evolife.memory.records import START, Query

QUICK = 0.08  # seconds
BUSY_SHARE = 0.04  # of the time, that one topic may keep the robot's services at work
MOST_MARKS, MOST_STEPS = 300, 60


class Live:
    def __init__(self, robot: Robot, tasks: Tasks, history: History) -> None:
        self._robot, self._tasks, self._history = robot, tasks, history
        self.topics: dict[str, str] = {}  # as the messages that carry them
        self._values: dict[str, Any] = {}
        self._troubles: dict[str, str] = {}
        self._pages: list[Callable[[], None]] = []
        self._watched, self._closed = threading.Event(), False
        self._nudges: list[threading.Event] = []
        rounds = ((self._status, QUICK), (self._map, 0.4), (self._camera, 0.4), (self._marks, 2.0))
        for gather, period in rounds:
            self._nudges.append(nudge := threading.Event())
            threading.Thread(target=self._repeat, args=(gather, period, nudge), daemon=True).start()

    @contextmanager
    def page(self, wake: Callable[[], None]) -> Iterator[None]:
        self._pages.append(wake)
        self._watched.set()
        try:
            yield
        finally:
            self._pages.remove(wake)
            if not self._pages:
                self._watched.clear()
                self.topics, self._values = {}, {}

    def refresh(self) -> None:
        for nudge in self._nudges:
            nudge.set()

    def close(self) -> None:
        self._closed = True
        self._watched.set()

    def _repeat(self, gather: Callable[[], None], period: float, nudge: threading.Event) -> None:
        while self._watched.wait() and not self._closed:
            nudge.clear()
            began, trouble = time.monotonic(), ""
            try:
                gather()
            except Failure as failure:
                trouble = failure.message
            except Exception as error:
                if self._closed:
                    return
                logging.getLogger(__name__).exception("The console's view failed.")
                trouble = repr(error)
            self._troubles[gather.__name__] = trouble
            rest = min((time.monotonic() - began) / BUSY_SHARE, 5 * period)
            nudge.wait(
                period if period == QUICK else max(period * (1 if self._robot.busy else 3), rest)
            )

    def _publish(self, topic: str, value: Any) -> None:
        if self._pages and (topic not in self._values or value != self._values[topic]):
            self._values[topic] = value
            self.topics[topic] = json.dumps({"topic": topic, "value": value})
            for wake in list(self._pages):
                wake()

    def _status(self) -> None:
        robot = self._robot
        status = {name: getattr(robot, name) for name in ("busy", "halted", "veiled")} | {
            "question": asdict(robot.question),
            "trouble": next(filter(None, [robot.trouble, *self._troubles.values()]), ""),
            "refusal": self._tasks.last_refusal(),
            "queue": [{"id": t.id, "text": t.text, "state": t.state} for t in self._tasks.queue()],
            "simulated": robot.stagehand is not None,
            "days": robot.new_day is not None,
        }
        self._publish("status", status)
        task = self._history.latest()
        self._publish("task", task and task | {"steps": task["steps"][-MOST_STEPS:], "route": None})

    def _map(self) -> None:
        overview = self._robot.services.waypoints.overview()
        picture = "data:image/png;base64," + base64.b64encode(png_of(overview.grid)).decode()
        self._publish("map", placement(overview.grid) | {"picture": picture})
        lines = {
            name: getattr(overview, name)[-400:].round(2).tolist() for name in ("trail", "route")
        }
        self._publish("robot", lines | {"pose": astuple(overview.pose)})

    def _camera(self) -> None:
        self._publish("camera", jpeg.data_url(self._robot.services.perception.camera()))

    def _marks(self) -> None:
        memory = self._robot.services.memory
        places = memory.recall(Query(store="places", limit=MOST_MARKS))
        things = memory.recall(Query(store="objects", limit=MOST_MARKS // 3)).things
        marks = {
            "recognised": places.recognised,
            "unplaced": places.zones_unplaced,
            "places": [
                {"label": place.label, "at": place.pose.xy.round(2).tolist()}
                for place in places.places
                if place.label != START
            ],
            "things": [{"label": t.label, "at": t.body.centre.round(2).tolist()} for t in things],
            "zones": [asdict(z) | {"outline": z.outline.round(2).tolist()} for z in memory.zones()],
        }
        self._publish("marks", marks)
