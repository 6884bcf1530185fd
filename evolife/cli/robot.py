"""The commands for setting up a robot."""

import json
import os
import sys
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from evolife.cli import options
from evolife.cli.exits import clear_errors, plain
from evolife.errors import InputError

app = Typer()
Params = Annotated[Path | None, Option(help="The robot's ROS parameter file.")]


@app.command()
def doctor(
    params: Params = None,
    namespace: Annotated[str, Option(help="The robot's ROS namespace.")] = "",
    use_sim_time: Annotated[bool, Option(help="As given to the launch file.")] = False,
    model: options.Model = None,
    base_url: options.BaseUrl = None,
) -> None:
    """Check a robot's topics, TF, clocks, Nav2, memory file and model. It moves nothing."""
    with clear_errors():
        from evolife.config import read_parameters

        choices = {"planner.model": model, "planner.base_url": base_url}
        config = read_parameters(params, choices | {"planner.name": "llm" if model else None})
        if not (find_spec("rclpy") and find_spec("evolife_ros")):
            raise InputError("This needs ROS 2. Source the workspace that holds evolife_ros.")
    # A process of its own, since this package imports no ROS.
    arguments = [config.model_dump_json(), namespace, str(use_sim_time)]
    os.execv(sys.executable, [sys.executable, "-m", "evolife_ros.doctor", *arguments])


@app.command()
def replay(
    bag: Annotated[Path, Argument(help="A ROS 2 bag with the camera, the lidar and TF.")],
    params: Params = None,
    memory: options.MemoryFile = Path("runs/replay/memory.db"),
    as_json: options.Json = False,
) -> None:
    """Run a recording through perception and memory. It needs no ROS, and moves nothing."""
    with clear_errors():
        from evolife.config import read_parameters
        from evolife.replay import replay

        done = replay(bag, read_parameters(params, {"memory": str(memory), "meaning_model": ""}))
        text = (
            f"{done.keyframes} keyframes from {done.frames} frames, over {done.metres:.1f} m, with "
            f"depth in {done.valid_depth:.0%} of their pixels. They are in "
            f"{'a site that it recognised' if done.recognised else 'a new site'}, in {memory}."
        )
        if done.mount_error:
            text += f" By the floor, {done.mount_error}. That was corrected."
        else:
            text += " No frame showed the floor, so the camera's mount was not checked."
        print(json.dumps(asdict(done)) if as_json else plain(text))
