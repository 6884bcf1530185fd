"""The `evolife map` commands."""

import json
import math
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from evolife.cli.exits import clear_errors, plain
from evolife.cli.options import ROBOT_MEMORY, Json, MemoryFile
from evolife.errors import InputError

app = Typer(no_args_is_help=True, help="Exchange maps with Nav2, and find a recording in them.")


@app.command("import")
def import_(
    file: Annotated[Path, Argument(help="A map's YAML file, as Nav2 saves it.")],
    name: Annotated[str | None, Option(help="For the site. By default, the file's.")] = None,
    memory: MemoryFile = ROBOT_MEMORY,
) -> None:
    """Save a map as a new site."""
    with clear_errors():
        from evolife.mapping.ros_map import read_map
        from evolife.memory.archive import Archive, check_name

        name, grid = check_name(file.stem if name is None else name), read_map(file)
        with Archive(memory, "edit", create=True) as archive:
            archive.add_site(name, grid)
        print(plain(f'Saved {file} as the site "{name}".'))


@app.command()
def export(
    name: Annotated[str, Argument(help="The site.")],
    out: Annotated[Path, Argument(help="The YAML file. The image goes beside it.")],
    memory: MemoryFile = ROBOT_MEMORY,
) -> None:
    """Write a site's map for Nav2."""
    with clear_errors():
        from evolife.mapping.ros_map import write_map
        from evolife.memory.archive import Archive

        with Archive(memory) as archive, archive.sites(name) as [(row, _)]:
            write_map(row.grid, out)
        print(plain(f"Wrote {out}."))


@app.command(context_settings={"ignore_unknown_options": True})  # -1.5,2 is no option
def keep_out(
    site: str,
    name: Annotated[str, Argument(help="For the zone.")],
    corners: Annotated[
        list[str] | None, Argument(help="Each as X,Y in metres, on the site's map.")
    ] = None,
    lift: Annotated[bool, Option("--lift", help="Remove the zone.")] = False,
    memory: MemoryFile = ROBOT_MEMORY,
) -> None:
    """Keep the robot out of a polygon."""
    with clear_errors():
        import numpy as np

        from evolife.memory.archive import Archive

        if lift == bool(corners):
            raise InputError("Give the zone's corners, or --lift.")
        outline = np.array([_corner(text) for text in corners or []])
        with Archive(memory, "edit") as archive:
            archive.keep_out(site, name, outline)
        print(plain(f'The zone "{name}" is {"lifted" if lift else "set"}.'))


def _corner(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.split(","))
    except ValueError:
        raise InputError(f'"{text}" is no corner. Write each as X,Y, such as 1.5,-2.') from None
    return x, y


@app.command("list")
def list_(memory: MemoryFile = ROBOT_MEMORY, as_json: Json = False) -> None:
    """The sites, the most recently visited first."""
    with clear_errors():
        from evolife.cli.listing import show_maps
        from evolife.memory.archive import Archive

        with Archive(memory) as archive:
            show_maps(archive, as_json)


@app.command()
def locate(
    bags: Annotated[list[Path], Argument(help="ROS 2 bags with scans and odometry in TF.")],
    memory: MemoryFile = ROBOT_MEMORY,
    base_frame: Annotated[str, Option(help="The robot's own frame.")] = "base_link",
    as_json: Json = False,
) -> None:
    """Say in which saved map each recording ends, and where, if that is certain."""
    with clear_errors():
        from evolife.mapping.bags import locate_bag
        from evolife.memory.archive import Archive
        from evolife.memory.sites import matcher_of

        with Archive(memory) as archive, archive.sites(None) as sites:
            names = {row.id: row.name for row, _ in sites}
            maps = {row.id: matcher_of(row) for row, _ in sites}
        for bag in bags:
            answer: dict = {"bag": str(bag)} | dict.fromkeys(("map", "x", "y", "yaw"))
            text = "no saved map matches with certainty"
            if found := locate_bag(bag, maps, base_frame):
                name, pose = names[found[0]], found[1]
                answer |= {"map": name} | {k: round(v, 4) for k, v in vars(pose).items()}
                text = (
                    f"{name}, x {pose.x:.2f}, y {pose.y:.2f}, {math.degrees(pose.yaw):.0f} degrees"
                )
            print(json.dumps(answer) if as_json else plain(f"{bag}: {text}"), flush=True)
