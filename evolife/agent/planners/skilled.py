"""How `builtin` uses skills: it runs the card that starts with the call that it wants to make."""

from evolife.agent.planners.knowledge import Knowledge, Steps
from evolife.agent.results import Call, Result

OVERTAKEN = Result("A skill has looked again since that candidate was chosen.", "not_found")


def with_skills(plan: Steps[None], robot: Knowledge, result: Result) -> Steps[None]:
    """The plan takes the results of the calls that it would have made, and notes the others."""
    wanted = next(plan)
    while True:
        result = yield _as_skill(wanted, result)
        if not result.made:
            wanted = plan.send(result)
        for made in result.made:
            if made.stands and (made.call.tool, made.call.arguments) == (
                wanted.tool,
                wanted.arguments,
            ):
                wanted = plan.send(made.result)
            else:
                robot.witness(made.call, made.result)
        if (
            wanted.tool == "navigate_candidate"
            and wanted.arguments["candidate"] not in robot.candidates
        ):
            wanted = plan.send(OVERTAKEN)


def _as_skill(call: Call, result: Result) -> Call:
    fitting = [
        card
        for card in result.skills
        if card.steps[0].tool == call.tool
        and card.steps[0].filled(call.arguments, result.goal) == call.arguments
        and all(name in call.arguments for name in card.required)
    ]
    if not fitting:
        return call
    card = max(fitting, key=lambda one: (len(one.steps), len(one.evidence)))
    given = {name: value for name, value in call.arguments.items() if name in card.parameters}
    return Call("run_skill", {"skill": card.name, **given}, call.reason)
