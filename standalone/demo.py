"""`make demo`: the story on ROS 2 nodes. Every visit starts them all anew."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from evolife.agent.results import Outcome, Report
from evolife.bench.story import shipped
from evolife.cancel import Cancel
from evolife.cli import options
from evolife.cli.exits import clear_errors
from evolife.cli.running import tell_story
from evolife.config import Config
from evolife.errors import InputError
from evolife.geometry import Array
from evolife.sim.conditions import CLEAN, load_conditions
from evolife.sim.world import Point, World
from evolife_ros import action, graph, interfaces
from evolife_ros.calls import ActionCall
from evolife_ros.clients import remote
from evolife_ros.node import Node
from standalone.launcher import launch
from standalone.programs import EMBEDDED, IN_GAZEBO

Speed = Annotated[float | None, typer.Option(min=0.1, help="Against real time: 4, or 1 in Gazebo.")]


class RosStage:
    def __init__(self, node: Node) -> None:
        self.task = ActionCall(node, graph.TASK, action.Task)
        self.simulator = remote(node, graph.SIMULATOR, interfaces.SIMULATOR | interfaces.PERSON)

    def shut_door(self, room: str) -> None:
        self.simulator.set_doors_of(room, True)

    def brief_person(self, targets: Sequence[str], route: Sequence[Point] | None) -> None:
        self.simulator.set_targets(targets)

    def take_track(self) -> Array:
        return self.simulator.take_track()

    def take_contacts(self) -> int:
        return self.simulator.take_contacts()

    def run(self, text: str, picture: bytes, report: Report) -> Outcome:
        return self.task.run(text, picture, cancel=Cancel(), report=report)


def main(
    out: options.Out = Path("runs/demo"),
    story: options.Story = None,
    planner: options.Planner = options.PlannerName.builtin,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    detector: options.Detector = options.DetectorName.labels,
    furniture: options.Furniture = True,
    furniture_folder: options.FurnitureFolder = None,
    conditions: options.Conditions = "clean",
    speed: Speed = None,
    gazebo: Annotated[bool, typer.Option(help="Simulate in Gazebo, on a smaller floor.")] = False,
) -> None:
    @contextmanager
    def wake(world: World, config: Config) -> Iterator[RosStage]:
        logs = Path(tempfile.mkdtemp(prefix="nodes-", dir=Path(config.memory).parent))
        names, usual_speed = (IN_GAZEBO, 1.0) if gazebo else (EMBEDDED, 4.0)
        with launch(world, config, logs, speed or usual_speed, names, defects=defects) as running:
            yield RosStage(running.node)

    with clear_errors():
        defects = load_conditions(conditions)
        if gazebo and defects != CLEAN:
            raise InputError("Gazebo has its own sensors, so it takes no --conditions.")
        choice = options.planner_settings(planner, model, base_url)
        if gazebo and detector != options.DetectorName.labels:
            raise InputError("Gazebo's objects are boxes, so only --detector labels finds them.")
        choice |= options.scene_settings(detector, furniture and not gazebo, furniture_folder)
        story = story or (shipped("short_story.yaml") if gazebo else None)
        how = options.setting("on ROS 2 nodes" + ", in Gazebo" * gazebo, conditions)
        tell_story(story, out, choice, wake, how, as_json=False)


if __name__ == "__main__":
    typer.run(main)
