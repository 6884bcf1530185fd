"""The summary and the one-file HTML report of a run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import shapely

from evolife import jpeg
from evolife.agent.drawing import draw_site
from evolife.agent.trace import read_decisions
from evolife.bench.play import Score
from evolife.config import Config
from evolife.geometry import Array, Pose, along, length
from evolife.memory.sites import read_sites
from evolife.sim.floorplan import FloorPlan

COLOURS = ("#0b6bcb", "#d9480f", "#0c8a4d", "#9c36b5", "#9a6700", "#c2255c")
MOST_SITES = 4


def summary(scores: Sequence[Score]) -> list[dict[str, Any]]:
    return [
        {
            "text": score.task.text,
            "day": score.visit.day,
            "success": score.success,
            "checked": score.spl is not None,
            "spl": score.spl,
            "questions": score.outcome.questions,
            "decisions": score.outcome.decisions,
            "metres": round(score.driven, 2),
            "status": score.outcome.status,
            "summary": score.outcome.summary,
            "trace": score.outcome.trace,
        }
        for score in scores
    ]


def templates() -> jinja2.Environment:
    folder = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(
        loader=folder, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.filters["points"] = _svg_points
    environment.globals["FloorPlan"] = FloorPlan
    return environment


def write_report(path: Path, scores: Sequence[Score], config: Config, how: str) -> None:
    tasks = [_task(number, score) for number, score in enumerate(scores, 1)]
    floors: dict[str, list[dict[str, Any]]] = {}
    for task in tasks:
        floors.setdefault(task["score"].visit.title, []).append(task)
    sites = [
        (site, jpeg.data_url(jpeg.encode(draw_site(site.grid, site.places))))
        for site in read_sites(Path(config.memory))[:MOST_SITES]
    ]
    page = templates().get_template("report.html")
    html = page.render(
        tasks=tasks,
        floors=floors,
        sites=sites,
        planner=config.planner,
        detector=config.detector,
        how=how,
    )
    path.write_text(html, encoding="utf-8", errors="replace")


def _task(number: int, score: Score) -> dict[str, Any]:
    folder = Path(score.outcome.trace)
    decisions = read_decisions(folder)
    latest: list[str] = []
    woke = score.visit.world.start.pose
    for decision in decisions:
        own = [jpeg.data_url((folder / name).read_bytes()) for name in decision["pictures"]]
        # A decision that takes no picture is shown with the view that it was made from.
        decision["images"] = own or latest
        latest = own[:1] if own and decision["tool"] != "recall" else latest
        decision["at"] = (woke @ Pose(*decision["pose"])).xy
    total = length(score.path)
    marks = np.arange(2.0 + number, total - 1, 6.0)
    return {
        "number": number,
        "score": score,
        "colour": COLOURS[(number - 1) % len(COLOURS)],
        "decisions": decisions,
        "asked_at": [d["at"] for d in decisions if d["tool"] == "ask_human"],
        "arrows": [along(score.path, [mark - 0.2, mark]) for mark in marks],
    }


def _svg_points(shape: Array | shapely.Geometry) -> str:
    """With y turned over, since it runs down the page."""
    points = shapely.get_coordinates(shape) if isinstance(shape, shapely.Geometry) else shape
    return " ".join(f"{x:.2f},{-y:.2f}" for x, y in points)
