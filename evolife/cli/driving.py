"""The commands that serve a robot, and those that drive one which is running."""

import signal
import threading
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from evolife.cli import options
from evolife.cli.exits import BAD_INPUT, TASK_FAILED, clear_errors, plain
from evolife.cli.options import Guide
from evolife.errors import InputError

app = Typer()
Link = Annotated[
    str,
    Option(
        envvar="EVOLIFE_LINK", help="As its console printed it. By default, the one that runs here."
    ),
]
Memory = Annotated[Path | None, Option(help="The memory file. By default, OUT/memory.db.")]
Tools = Annotated[Path | None, Option(help="A Python file with a list TOOLS of your own.")]


@app.command()
def serve(
    world: options.World = None,
    memory: Memory = None,
    out: Annotated[Path, Option(help="The folder for the traces.")] = Path("runs/serve"),
    host: Annotated[str, Option(help="0.0.0.0 lets a phone on your network in.")] = "127.0.0.1",
    port: Annotated[int, Option(help="0 takes any that is free.")] = 8642,
    speed: Annotated[float, Option(min=0.1, help="Against real time.")] = 2.0,
    person: options.Person = options.Who.me,
    speech: Annotated[
        bool, Option(help="Speak and listen too. It needs the speech extra.")
    ] = False,
    planner: options.Planner = options.PlannerName.builtin,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
    detector: options.Detector = options.DetectorName.labels,
    furniture: options.Furniture = False,
    furniture_folder: options.FurnitureFolder = None,
    conditions: options.Conditions = "clean",
    tools: Tools = None,
) -> None:
    """Wake a simulated robot, and serve its console."""
    with clear_errors():
        from evolife.cli.running import prepare, world_at
        from evolife.console.server import Console
        from evolife.sim.conditions import load_conditions
        from evolife.sim.live import LiveRobot

        loaded, defects = world_at(world), load_conditions(conditions)
        config = prepare(
            out,
            memory or out / "memory.db",
            options.planner_settings(planner, model, base_url)
            | options.scene_settings(detector, furniture, furniture_folder)
            | {"console.host": host, "console.port": port, "tools": tools and str(tools)}
            | {"ask_people": person != options.Who.nobody},
        )
        simulated = person == options.Who.simulated
        live = LiveRobot(loaded, config, speed, simulated, conditions=defects)
        with live as robot, Console(robot) as console:
            if speech:
                from evolife.console.session import Session
                from evolife.help.voice import Voice

                run = lambda text: Session(console.tasks).task(text).summary  # noqa: E731
                Voice(config, robot.desk, run, console.tasks.cancel_current)
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                print(f"{console.announcement}\nCtrl-C ends it.", flush=True)
                threading.Event().wait()


@app.command()
def task(
    text: Annotated[str, Argument(help='Such as "Go to the kitchen".')],
    picture: Annotated[Path | None, Option(help="A picture of the goal.")] = None,
    link: Link = "",
) -> None:
    """Give a running robot a task, follow it, and answer its questions. Ctrl-C cancels it."""
    with clear_errors():
        from evolife.cli.terminal import Follower, Progress
        from evolife.console.client import connect
        from evolife.validation import read_bytes

        goal = read_bytes(picture, 50_000_000) if picture else b""
        for number in (signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.default_int_handler)
        with connect(link) as robot:
            following = {"on_decision": Progress(False).decided, "on_progress": Follower(robot)}
            outcome = robot.task(text, goal, **following)  # type: ignore[arg-type]
        done = outcome.status == "success"
        print(plain(f"{'Done.' if done else 'Failed:'} {outcome.summary}"))
        raise Exit(0 if done else TASK_FAILED)


@app.command()
def tool(
    name: Annotated[str | None, Argument(help="With none, the tools are listed.")] = None,
    arguments: Annotated[list[str] | None, Argument(help="Each as NAME=VALUE.")] = None,
    out: Annotated[Path, Option(help="The folder for its pictures.")] = Path("runs/tool"),
    link: Link = "",
) -> None:
    """Call one tool of a running robot. Calls share one task and its ids, until stop."""
    with clear_errors():
        from evolife.cli.calling import call_tool, list_tools
        from evolife.console.client import connect

        robot = connect(link, driver="terminal")
        if name is None:
            return list_tools(robot)
        status = call_tool(robot, name, arguments or [], out)
        bad = BAD_INPUT if status in ("invalid", "not_found") else TASK_FAILED
        raise Exit(0 if status in ("ok", "success") else bad)


@app.command()
def mcp(
    world: Annotated[Path | None, Option(help="Simulate this world file or house.")] = None,
    episodes: Annotated[Path | None, Option(help="Or play an episode of this file.")] = None,
    episode: Annotated[str | None, Option(help="Its id. By default, the first.")] = None,
    link: Annotated[
        str | None, Option(help="Or drive this running robot. 'here' finds it.")
    ] = None,
    memory: Memory = None,
    out: Annotated[
        Path | None, Option(help="For traces and results. By default, ~/.evolife/mcp.")
    ] = None,
    guide: Annotated[Guide, Option(help="off leaves nobody to ask.")] = Guide.full,
    detector: options.Detector = options.DetectorName.labels,
    furniture: options.Furniture = False,
    furniture_folder: options.FurnitureFolder = None,
    max_decisions: options.MaxDecisions = None,
    max_metres: options.MaxMetres = None,
    max_seconds: options.MaxSeconds = None,
    tools: Tools = None,
) -> None:
    """Offer a robot's tools over MCP, on standard input and output."""
    with clear_errors():
        if sum(source is not None for source in (world, episodes, link)) != 1:
            raise InputError("Give one of --world, --episodes and --link.")
        from evolife.cli import offering

        settings = (
            options.scene_settings(detector, furniture, furniture_folder)
            | options.budget_settings(max_decisions, max_metres, max_seconds)
            | {"tools": tools and str(tools), "ask_people": guide != Guide.off}
        )
        if link is not None:
            if memory or tools or max_decisions or max_metres or max_seconds:
                raise InputError("A running robot has its own memory, tools and budgets.")
            offering.running_robot("" if link == "here" else link)
        elif episodes:
            if memory or not out:
                raise InputError(
                    "An episode starts with no --memory, and needs --out for its score."
                )
            offering.episode(episodes, episode, out, guide.value, settings)
        elif world:
            out = out or Path("~/.evolife/mcp").expanduser()
            offering.simulated_world(world, memory or out / "memory.db", out, settings)
