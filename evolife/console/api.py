"""The console's HTTP routes. They check what comes in, and hold no logic."""

import asyncio
import base64
from dataclasses import asdict
from typing import Annotated, Any, Literal

import numpy as np
from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import FileResponse
from pydantic import Base64Bytes, Field

from evolife.console import browsing, editing
from evolife.console.history import History
from evolife.console.pointing import directions_to
from evolife.console.robot import Robot
from evolife.console.tasks import Tasks
from evolife.errors import Failure
from evolife.geometry import Pose
from evolife.help.service import LONGEST_ANSWER
from evolife.memory.archive import check_name
from evolife.ports import Stagehand
from evolife.skills.checking import parse_library
from evolife.skills.shelf import Shelf
from evolife.validation import Strict

Coordinate = Annotated[float, Field(ge=-1e5, le=1e5)]
Point = tuple[Coordinate, Coordinate]
Version = Annotated[int, Path(ge=0, lt=2**31)]
Name = Annotated[str, Field(max_length=200)]


class Task(Strict):
    text: str
    picture: Base64Bytes = b""
    driver: Name = ""


class Call(Strict):
    driver: Annotated[Name, Field(min_length=1)]
    tool: Name = ""
    arguments: str = ""


class Halt(Strict):
    on: bool


class Answer(Strict):
    id: int
    text: str = Field(default="", max_length=LONGEST_ANSWER)
    at: Point | None = None


class Spot(Strict):
    name: Name
    at: Point


class Correction(Strict):
    subject: Name
    relation: Name
    value: Name


class Zone(Strict):
    name: Name
    kind: Literal["keep_out", "private"] = "keep_out"
    outline: list[Point] = []


class Door(Strict):
    room: Name
    shut: bool


class File(Strict):
    name: Name
    text: str


def driving(robot: Robot, tasks: Tasks) -> APIRouter:
    api = APIRouter()

    @api.post("/halt")
    async def halt(body: Halt) -> None:
        await asyncio.wrap_future(tasks.request_halt(body.on))

    @api.post("/tasks")
    def submit(body: Task) -> int:
        return tasks.submit(body.text, body.picture, body.driver)

    @api.get("/tasks/{task}")
    def progress(task: int) -> Any:
        return asdict(tasks.progress(task))

    api.post("/tasks/{task}/cancel")(tasks.cancel)
    api.post("/tasks/{task}/resume")(tasks.resume)
    api.post("/cancel")(tasks.cancel_current)
    api.get("/tools")(tasks.tools)

    @api.post("/call")
    async def call(body: Call, request: Request) -> Any:
        """The robot does not drive on for a client that has gone."""
        calling = asyncio.create_task(
            asyncio.to_thread(tasks.call, body.driver, body.tool, body.arguments)
        )
        while not (await asyncio.wait([calling], timeout=0.1))[0]:
            if await request.is_disconnected():
                tasks.release(body.driver)
        reply = calling.result()
        return asdict(reply) | {"pictures": [base64.b64encode(p).decode() for p in reply.pictures]}

    @api.post("/release")
    def release(body: Call) -> None:
        tasks.release(body.driver)

    @api.post("/answer")
    def answer(body: Answer) -> None:
        pointed = body.at and body.id == robot.question.id
        said = directions_to(np.array(body.at), robot.services.waypoints) if pointed else body.text
        tasks.answer(body.id, said or "?" * bool(body.at))

    return api


def remembering(robot: Robot, tasks: Tasks, history: History) -> APIRouter:
    api = APIRouter()

    @api.get("/memory")
    def search(text: str = "") -> Any:
        return browsing.search(robot.services, text, robot.config.detector == "owl")

    @api.get("/memory/{handle}/picture")
    def picture(handle: str) -> Response:
        data = robot.services.memory.picture(handle)
        return Response(data, 200 if data else 204, media_type="image/jpeg")

    @api.post("/memory/{handle}/correct")
    def correct(handle: str, body: Correction) -> None:
        editing.correct(robot.services, handle, body.subject, body.relation, check_name(body.value))

    @api.post("/memory/{handle}/forget")
    def forget(handle: str) -> None:
        robot.services.memory.forget(handle)

    @api.post("/places")
    def name_spot(body: Spot) -> None:
        editing.name_spot(robot.services, check_name(body.name), Pose(*body.at))

    @api.post("/zones")
    def draw_zone(body: Zone) -> None:
        name, outline = check_name(body.name), np.array(body.outline).reshape(-1, 2)
        if body.kind == "private" and len(outline):
            editing.make_private(robot, tasks, history, name, outline)
        else:
            robot.services.memory.keep_out(name, outline)

    @api.post("/somewhere-new")
    def somewhere_new() -> None:
        robot.services.memory.somewhere_new()

    api.get("/history")(history.summaries)
    api.get("/history/{name}")(history.task)

    @api.get("/history/{name}/{picture}")
    def trace_picture(name: str, picture: str) -> FileResponse:
        return FileResponse(history.picture(name, picture))

    return api


def practising(robot: Robot) -> APIRouter:
    api = APIRouter(prefix="/skills")

    def shelf() -> Shelf:
        return Shelf(robot.services.memory)

    @api.get("")
    def overview() -> Any:
        return shelf().overview()

    @api.post("")
    def import_library(body: File) -> int:
        return shelf().keep(parse_library(body.text, body.name), f"Imported from {body.name}.")

    @api.get("/{version}/file")
    def export(version: Version) -> Response:
        return Response(
            shelf().load(version)[1].model_dump_json(indent=2), media_type="application/json"
        )

    @api.get("/{version}/changes")
    def changes(version: Version) -> list[str]:
        return shelf().diff(None, version)

    @api.post("/{version}/restore")
    def roll_back(version: Version) -> int:
        return shelf().roll_back(version)

    return api


def staging(robot: Robot, tasks: Tasks) -> APIRouter:
    api = APIRouter(prefix="/world")

    def stagehand() -> Stagehand:
        if robot.stagehand is None:
            raise Failure("not_found", "This robot is not simulated.")
        return robot.stagehand

    @api.get("")
    def props() -> Any:
        return asdict(stagehand().props())

    @api.post("/door")
    def set_door(body: Door) -> None:
        stagehand().set_doors_of(body.room, body.shut)

    @api.post("/move")
    def move_object(body: Spot) -> None:
        stagehand().move_object(body.name, Pose(*body.at))

    @api.post("/new-day")
    def new_day() -> None:
        if robot.new_day is None:
            raise Failure("not_found", "For a new day, start the launch file again.")
        tasks.end_current()
        robot.new_day()

    return api
