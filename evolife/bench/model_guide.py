"""A model as the guide. It is shown the target and the route, and only its words are passed on."""

import math
from collections.abc import Sequence

import numpy as np
import shapely

from evolife import jpeg
from evolife.agent.drawing import GREEN, ORANGE, RED, MapCanvas
from evolife.cancel import Cancel
from evolife.config import PlannerConfig
from evolife.endpoint import Endpoint, user_says
from evolife.geometry import Array, Pose, along, heading, length
from evolife.mapping.grid import FREE, OCCUPIED, Grid
from evolife.sim.person import Manner, SimulatedPerson
from evolife.sim.simulator import Simulator
from evolife.sim.world import Point, Target

PROMPT = """You are a person in a building, and a robot has asked you something. Answer in one to \
three spoken sentences. The first picture is a map on which the robot is the red dot, facing up, \
and the orange line is the way to its goal. The second, if there is one, shows the goal. The robot \
sees neither, so never mention them. Speak of left and right as the robot faces, of rooms, \
landmarks and rough distances. Give no coordinates, degrees or ids."""
VIEW_FROM = 1.0  # metres before the end of the route


class ModelGuide(SimulatedPerson):
    def __init__(
        self, model: PlannerConfig, simulator: Simulator, manner: Manner, seed: str
    ) -> None:
        super().__init__(simulator, manner, seed)
        self._endpoint = Endpoint(model.model, model.base_url, model.timeout)
        self._views: list[tuple[Target, bytes]] = []
        grid = Grid.around(np.reshape(self._plan.floor.bounds, (2, 2)), 0.2)
        x, y = np.moveaxis(grid.centres(*np.indices(grid.cells.shape)), -1, 0)
        grid.cells[shapely.contains_xy(self._plan.floor, x, y)] = OCCUPIED
        grid.cells[shapely.contains_xy(self._plan.open_floor, x, y)] = FREE
        self._grid = grid

    def set_targets(self, names: Sequence[str], route: Sequence[Point] | None = None) -> None:
        """The views are taken now, because questions come on a thread that cannot render."""
        super().set_targets(names, route)
        self._views = []
        for target in self._targets:
            path = self._plan.shortest_path(self._simulator.true_pose.xy, [target])
            if path is not None:
                spot = along(path, length(path) - VIEW_FROM)
                facing = heading(np.array(target.footprint.centroid.coords[0]) - spot)
                view = self._simulator.picture_from(Pose.at(spot, facing))
                self._views.append((target, jpeg.encode(view)))

    def _answer(self, question: str, pose: Pose, path: Array, target: Target, vague: bool) -> str:
        canvas = MapCanvas(self._grid, pose.yaw)
        canvas.line(canvas.pixels(path), ORANGE)
        canvas.mark([("robot", pose.xy, RED), ("goal", path[-1], GREEN)])
        there = self._plan.arrived(pose.xy[None], [target])[0]
        facts = [
            self._phrasing.setting(target),
            f"The way is about {math.ceil(length(path))} m long.",
            f"The robot {'has' if there else 'has not'} arrived."
            if self._manner.confirms
            else "Never say whether the robot has arrived.",
            "Be vague." if vague else "",
            f"The robot asks: {question}",
        ]
        views = [view for seen, view in self._views if seen is target]
        shown = user_says(" ".join(filter(None, facts)), jpeg.encode(canvas.image), *views)
        reply = self._endpoint.complete([{"role": "system", "content": PROMPT}, shown], Cancel())
        return str(reply.message.get("content") or "")
