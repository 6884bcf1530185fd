"""Getting to something that is known, and making sure of it."""

from typing import Literal

from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.memory.records import Thing
from evolife.perception.objects import SLACK

DOOR_REQUESTS = 2
WITHIN_REACH = 0.99
SURELY_WITHIN = 1 - SLACK  # an outline from several views comes out a little large
Arrival = Literal["there", "blocked", "out_of_reach", "gone"]


def drive(robot: Knowledge, spoken: str, tool: str, **target: str) -> Steps[Arrival]:
    """Asks for the way to be cleared if it must."""
    result = yield from robot.do(tool, f"I know where {spoken} is.", **target)
    for _ in range(DOOR_REQUESTS if robot.can_ask else 0):
        if result.status != "blocked":
            break
        request = f"The way to {spoken} is blocked. Could you open the door for me, please?"
        yield from robot.do("ask_human", "I am blocked.", question=request)
        result = yield from robot.do(tool, "The way may be clear now.", **target)
    if result.verdict in ("gone", "mistaken"):
        return "gone"
    endings: dict[str, Arrival] = {"ok": "there", "blocked": "blocked", "not_found": "gone"}
    return endings.get(result.status, "out_of_reach")


def reach(robot: Knowledge, spoken: str, thing: Thing) -> Steps[Arrival]:
    name = f"O{thing.id}"

    def latest() -> Thing:
        return robot.things.get(thing.id, thing)

    def gap() -> float:
        return latest().body.distance_from(robot.pose)

    def verify(reason: str) -> Steps[str | None]:
        verdict = (yield from robot.do("verify_object", reason, object=name)).verdict
        unclear = verdict in ("hidden", "out_of_view")
        return "present" if unclear and latest().seen_at >= robot.began else verdict

    if (arrival := (yield from drive(robot, spoken, "navigate_object", object=name))) != "there":
        return arrival
    checked = robot.verdict == "present"  # as a remembered one is on arrival
    verdict = "present" if checked else (yield from verify("Make sure that it is there."))
    if verdict in ("hidden", "out_of_view"):
        for _ in range(2):
            yield from robot.do("step", "It is too near to see.", moves=["back"] * 2)
        verdict = yield from verify("Check again from here.")
    if verdict != "present":
        return "gone" if verdict in ("gone", "mistaken", None) else "out_of_reach"
    if gap() > WITHIN_REACH:
        yield from drive(robot, spoken, "navigate_object", object=name)
    if SURELY_WITHIN < gap() <= WITHIN_REACH:
        yield from robot.do("step", "It is only just within reach.", moves=["forward"])
    return "there" if gap() <= WITHIN_REACH else "out_of_reach"
