"""Other ways to do the same tasks, so that a learner has runs to contrast."""

import random

import numpy as np
from scipy.spatial import KDTree

from evolife.agent.planners import arriving
from evolife.agent.planners.knowledge import Knowledge, Steps, Stepwise
from evolife.agent.results import Call, Result
from evolife.bench.episodes import Episode
from evolife.bench.job import Finished, Job, run_job
from evolife.geometry import Pose, along
from evolife.sim.floorplan import FloorPlan
from evolife.skills.cards import MOST_CARDS, MOST_RECOVERIES, Card, Library, Recovery, Setback, Step
from evolife.skills.runs import Run
from evolife.words import same_name

RETRIED = ("navigate_object", "navigate_place", "navigate_scene")
SETBACKS: tuple[Setback, ...] = ("blocked", "unreachable")
REMEDIES: tuple[list[Step], ...] = (
    [],
    [Step(tool="observe", arguments={"views": "around"})],
    [Step(tool="step", arguments={"moves": ["back", "back"]})],
    [Step(tool="ask_human", arguments={"question": "I am blocked. Could you open the way?"})],
)
STRIDES = np.array([1.5, 3.0, 5.0])


def improvisations(library: Library, run: Run) -> list[Library]:
    """If a drive failed in a run: one remedy by chance or, if the task failed too, each in turn."""
    if not any(act.tool in RETRIED and act.status in SETBACKS for act in run.acts):
        return []
    remedies = [random.Random(run.name).choice(REMEDIES)] if run.success else REMEDIES
    return [_trying(library, remedy) for remedy in remedies]


def _trying(library: Library, remedy: list[Step]) -> Library:
    trials = [
        Recovery(tool=tool, status=status, steps=remedy) for tool in RETRIED for status in SETBACKS
    ]

    def extended(card: Card) -> Card:
        more = [one for one in trials if one.tool in [step.tool for step in card.steps]]
        return card.model_copy(update={"recover": [*card.recover, *more][:MOST_RECOVERIES]})

    alone = [
        Card.model_construct(
            name=f"try-{tool.replace('_', '-')}",
            purpose="Drive there, and try something if that fails.",
            steps=[Step.bare(tool)],
        )
        for tool in RETRIED
    ]
    return Library(cards=[*map(extended, [*library.cards, *alone])][:MOST_CARDS])


def run_oracle(job: Job) -> Finished:
    return run_job(job, lambda *_: Oracle(job.episode))


class Oracle(Stepwise):
    """It knows the true way. Its runs are examples for a learner, and are never scored."""

    def __init__(self, episode: Episode) -> None:
        [self._target] = episode.tasks[0].stages[0]
        self._to_world = Pose(*episode.start)
        cells, self._metres = FloorPlan(episode.world).distances_to(
            episode.world.named(self._target)
        )
        self._cells = KDTree(cells)

    def plan(self, first_look: Result) -> Steps[None]:
        robot = Knowledge(first_look, can_ask=True)
        why, tried = "It is the best way.", set[int]()
        yield from robot.do("recall", why, query=self._target)
        while self._to_go(robot.pose.xy) > 0:
            things = [t for t in robot.things.values() if same_name(t.label, self._target)]
            things = [t for t in things if t.id not in tried and self._to_go(t.body.centre) < 1]
            if things:
                tried.add(things[0].id)
                yield from arriving.reach(robot, f"the {self._target}", things[0])
            elif not robot.looked_around:
                yield from robot.do("observe", why, views="around")
                robot.looked_around = True
            elif hop := self._best_hop(robot):
                yield from robot.do("navigate_candidate", why, candidate=hop[0], at_most=hop[1])
            else:
                break
        arrived = bool(self._to_go(robot.pose.xy) == 0)
        yield Call("stop", {"summary": "I have gone as far as I can.", "success": arrived}, why)

    def _best_hop(self, robot: Knowledge) -> tuple[str, float] | None:
        hops = {
            (name, float(metres)): self._to_go(along(candidate.route, metres))
            for name, candidate in robot.candidates.items()
            for metres in STRIDES
        }
        best = min(hops, key=hops.__getitem__, default=None)
        return best if best and hops[best] < self._to_go(robot.pose.xy) - 0.05 else None

    def _to_go(self, point: np.ndarray) -> float:
        return float(self._metres[self._cells.query(self._to_world.apply(point))[1]])
