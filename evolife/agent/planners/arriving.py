"""Getting to something that is known, and making sure of it."""

from typing import Literal

from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.memory.records import BELIEVED, Thing

DOOR_REQUESTS = 2
# Metres to an object: as the view of it now shows, and as remembered, which is less exact.
SEEN_WITHIN, REMEMBERED_WITHIN = 0.98, 0.88
APPROACHES = 4
STRIDE = 0.25  # metres
Arrival = Literal["there", "blocked", "out_of_reach", "gone", "unchecked"]


def drive(robot: Knowledge, spoken: str, tool: str, **target: str) -> Steps[Arrival]:
    """Asks for the way to be cleared if it must."""
    result = yield from robot.do(tool, f"I know where {spoken} is.", **target)
    if result.status == "blocked" and not robot.can_ask:
        result = yield from robot.do(tool, "There may be a way by now.", **target)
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

    def verify(reason: str) -> Steps[None]:
        yield from robot.do("verify_object", reason, object=name)

    if thing.confidence < BELIEVED and thing.id not in robot.unchecked:
        yield from verify("One glimpse is not worth a drive.")
        if robot.verdict in ("gone", "mistaken", "unconfirmed") or not latest().confidence:
            return "gone"
        if robot.verdict != "present" and latest().confidence < BELIEVED:
            robot.unchecked.add(thing.id)
            return "unchecked"
    if (arrival := (yield from drive(robot, spoken, "navigate_object", object=name))) != "there":
        return arrival
    if robot.verdict is None:  # a remembered one is checked on arrival
        yield from verify("Make sure that it is there.")
    if robot.verdict in ("hidden", "out_of_view") and latest().seen_at < robot.began:
        for _ in range(2):
            yield from robot.do("step", "It is too near to see.", moves=["back"] * 2)
        yield from verify("Check again from here.")
        if robot.verdict in ("hidden", "out_of_view"):
            return "out_of_reach"
    for approach in range(APPROACHES):
        if robot.verdict in ("gone", "mistaken", None):
            return "gone"
        doubted = robot.verdict != "present" and latest().confidence < BELIEVED
        if doubted or robot.verdict == "walled_off":
            return "out_of_reach"
        gap = latest().body.distance_from(robot.pose)
        # What was seen only from afar, and is not seen now, may be further than it seems.
        error = 0.0 if robot.verdict == "present" else min(latest().body.error / 2, STRIDE)
        if robot.gap <= SEEN_WITHIN or gap + error <= REMEMBERED_WITHIN:
            return "there"
        stepped = gap < REMEMBERED_WITHIN + STRIDE and (
            yield from robot.do("step", "It is only just within reach.", moves=["forward"])
        )
        if stepped and stepped.status != "ok" and approach and gap <= SEEN_WITHIN:
            return "there"  # and it can get no nearer
        if not stepped or stepped.status != "ok":
            arrival = yield from drive(robot, spoken, "navigate_object", object=name)
            if arrival != "there":
                return arrival
        if robot.verdict is None:
            yield from verify("Make sure that it is within reach.")
    return "out_of_reach"
