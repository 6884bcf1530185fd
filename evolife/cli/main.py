"""The commands. Each imports what it needs when it runs."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from evolife.cli import bench, driving, maps, memory, options, robot, skills
from evolife.cli.exits import clear_errors, plain

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(bench.app, name="bench")
app.add_typer(driving.app)
app.add_typer(robot.app)
app.add_typer(maps.app, name="map")
app.add_typer(memory.app, name="memory")
app.add_typer(skills.app, name="skills")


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
    detector: options.Detector = options.DetectorName.labels,
    furniture: options.Furniture = False,
    furniture_folder: options.FurnitureFolder = None,
    conditions: options.Conditions = "clean",
    as_json: options.Json = False,
) -> None:
    """Play the two-day story in one process, with no ROS."""
    from evolife.cli.running import tell_story

    with clear_errors():
        from evolife.bench.play import wake_embedded
        from evolife.sim.conditions import load_conditions

        wake = partial(wake_embedded, conditions=load_conditions(conditions))
        choice = options.planner_settings(planner, model, base_url)
        choice |= options.scene_settings(detector, furniture, furniture_folder)
        tell_story(story, out, choice, wake, options.setting("in one process", conditions), as_json)


@app.command()
def sdf(
    world: Annotated[Path, Argument(help="A world file or a ProcTHOR house.")],
    out: Annotated[Path, Argument(help="A new or empty folder.")],
    speed: Annotated[float, Option(min=0.1, max=100, help="Against real time.")] = 1.0,
) -> None:
    """Export a world and a robot to Gazebo, with the topics for ros_gz_bridge."""
    with clear_errors():
        from evolife.sim import gazebo
        from evolife.sim.loading import load_world
        from evolife.validation import check_empty_folder

        loaded = load_world(world)
        check_empty_folder(out)
        gazebo.export(loaded, out, speed)
        print(plain(f"Wrote {out / gazebo.WORLD_FILE} and {out / gazebo.BRIDGE_FILE}."))


@app.command()
def run(
    text: Annotated[str, Argument(help='The task, such as "Go to the kitchen".')],
    world: options.World = None,
    memory: Annotated[
        Path | None, Option(help="The memory file, made if missing. By default, OUT/memory.db.")
    ] = None,
    out: options.Out = Path("runs/run"),
    start: Annotated[
        tuple[float, float, float] | None,
        Option(metavar="X Y DEGREES", help="Wake here, and not at the world's start."),
    ] = None,
    person: options.Person = options.Who.simulated,
    planner: options.Planner = options.PlannerName.builtin,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    detector: options.Detector = options.DetectorName.labels,
    furniture: options.Furniture = False,
    furniture_folder: options.FurnitureFolder = None,
    conditions: options.Conditions = "clean",
    price_in: options.Price = 0.0,
    price_out: options.Price = 0.0,
    max_cost: options.MaxCost = None,
    max_decisions: options.MaxDecisions = None,
    max_metres: options.MaxMetres = None,
    max_seconds: options.MaxSeconds = None,
    as_json: options.Json = False,
) -> None:
    """Wake a simulated robot, and give it one task."""
    from evolife.cli.running import perform, prepare

    with clear_errors():
        from evolife.bench.play import wake_embedded
        from evolife.bench.story import single_task
        from evolife.cli.terminal import TerminalPerson
        from evolife.sim.conditions import load_conditions

        wake = partial(wake_embedded, conditions=load_conditions(conditions))
        visit = single_task(text, world, start)
        config = prepare(
            out,
            memory or out / "memory.db",
            options.planner_settings(planner, model, base_url)
            | options.budget_settings(max_decisions, max_metres, max_seconds)
            | options.price_settings(price_in, price_out, max_cost)
            | options.scene_settings(detector, furniture, furniture_folder)
            | {"ask_people": person != options.Who.nobody},
        )
        if person == options.Who.me:
            wake = partial(wake, person=lambda _: TerminalPerson())
        perform([visit], config, wake, out, options.setting("in one process", conditions), as_json)
