"""The commands. Each imports what it needs when it runs."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from evolife.cli import options

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


class Who(StrEnum):
    simulated = "simulated"
    me = "me"
    nobody = "nobody"


@app.callback()
def main() -> None:
    """Tell a robot where to go in words. It asks when unsure, and remembers tomorrow."""


@app.command()
def demo(
    out: options.Out = Path("runs/demo"),
    story: options.Story = None,
    planner: options.Planner = options.PlannerName.builtin,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    as_json: options.Json = False,
) -> None:
    """Play the two-day story in one process, with no ROS."""
    from evolife.cli.running import clear_errors, tell_story

    with clear_errors():
        from evolife.bench.play import wake_embedded

        choice = options.planner_settings(planner, model, base_url)
        tell_story(story, out, choice, wake_embedded, "in one process", as_json)


@app.command()
def run(
    text: Annotated[str, Argument(help='The task, such as "Go to the kitchen".')],
    world: Annotated[
        Path | None, Option(help="A world file or a ProcTHOR house. By default, the office.")
    ] = None,
    memory: Annotated[
        Path | None, Option(help="The memory file, made if missing. By default, OUT/memory.db.")
    ] = None,
    out: options.Out = Path("runs/run"),
    start: Annotated[
        tuple[float, float, float] | None,
        Option(metavar="X Y DEGREES", help="Wake here, and not at the world's start."),
    ] = None,
    person: Annotated[Who, Option(help="Who answers the robot's questions.")] = Who.simulated,
    planner: options.Planner = options.PlannerName.builtin,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    max_decisions: Annotated[int | None, Option(help="The task's budget of tool calls.")] = None,
    max_metres: Annotated[float | None, Option(help="Its budget of distance.")] = None,
    max_seconds: Annotated[float | None, Option(help="Its budget of time.")] = None,
    as_json: options.Json = False,
) -> None:
    """Wake a simulated robot, and give it one task."""
    from evolife.cli.running import clear_errors, perform, prepare

    with clear_errors():
        from functools import partial

        from evolife.bench.play import wake_embedded
        from evolife.bench.story import single_task
        from evolife.cli.terminal import TerminalPerson
        from evolife.sim.embedded import Nobody

        visit = single_task(text, world, start)
        budget = {"decisions": max_decisions, "metres": max_metres, "seconds": max_seconds}
        config = prepare(
            out,
            memory or out / "memory.db",
            options.planner_settings(planner, model, base_url)
            | {f"budget.{name}": limit for name, limit in budget.items()},
        )
        people = {Who.simulated: None, Who.me: TerminalPerson(), Who.nobody: Nobody()}
        wake = partial(wake_embedded, person=people[person])
        perform([visit], config, wake, out, "in one process", as_json)
