"""The planner that needs no model. It makes the same calls, and sees the same results."""

from evolife.agent.planners.knowledge import Knowledge, Steps, Stepwise
from evolife.agent.planners.search import Search
from evolife.agent.planners.skilled import with_skills
from evolife.agent.planners.statements import split
from evolife.agent.results import Brief, Call, Result
from evolife.words import Goal, goals


class BuiltinPlanner(Stepwise):
    def __init__(self, brief: Brief) -> None:
        self._brief = brief

    def plan(self, first_look: Result) -> Steps[None]:
        robot = Knowledge(first_look, self._brief.can_ask)
        return with_skills(self._stages(robot), robot, first_look)

    def _stages(self, robot: Knowledge) -> Steps[None]:
        statements, request = split(self._brief.text)
        for statement in statements:
            result = yield from statement.carry_out(robot)
            if result.status != "ok":
                yield _give_up(result.text)
        stages = goals(request)
        if pictured := self._brief.pictured:
            stages = [Goal(f"{pictured} in the picture", pictured), *stages[1:]]
            yield from _go_where_pictured(robot, pictured)
        if statements and not stages:
            yield Call("stop", {"summary": result.text[:400]}, "I was only told something.")
        if not stages:
            yield _give_up("I cannot tell where you want me to go.")
        for number, goal in enumerate(stages, 1):
            search = Search(goal, robot)
            if not (yield from search.run()):
                yield _give_up(search.trouble)
            summary = f"I am at {'what I take for ' * search.guessed}{goal.spoken}."
            arguments = {"summary": summary, "more_stages": number < len(stages)}
            yield Call("stop", arguments, "I have arrived.")


def _go_where_pictured(robot: Knowledge, name: str) -> Steps[None]:
    found = yield from robot.do("recall", "I may have seen this view.", query=name, store="scenes")
    for scene in found.recalled.scenes[:1] if found.recalled else []:
        if scene.likeness:
            yield from robot.do("navigate_scene", "It looks the same.", scene=f"S{scene.id}")


def _give_up(why: str) -> Call:
    return Call("stop", {"summary": why, "success": False}, "Nothing is left to try.")
