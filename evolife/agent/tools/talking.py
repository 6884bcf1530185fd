"""The tools that speak to people."""

from typing import Annotated

from pydantic import Field

from evolife.agent.results import Result
from evolife.agent.wording import quoted
from evolife.agent.workspace import Workspace
from evolife.errors import Failure
from evolife.memory.records import Exchange


def ask_human(
    work: Workspace, question: Annotated[str, Field(min_length=1, max_length=400)]
) -> Result:
    """Ask a person nearby for the way, to confirm something, or to open a door, and wait for
    the answer. Their left and right are yours, as you stand now."""
    if not work.config.ask_people:
        raise Failure("no_answer", "There is nobody to ask. Carry on alone.")
    work.questions += 1
    timeout = work.config.answer_timeout
    answer = work.cancel.wait_for(lambda: work.services.help.ask(question, timeout))
    work.dialogue.append(exchange := Exchange(question, answer))
    work.services.memory.record(exchange, work.pose)
    return Result(f"The person says: {quoted(answer)}", exchange=exchange)


def stop(
    work: Workspace,
    summary: Annotated[str, Field(max_length=400, description="What to tell the user.")],
    success: Annotated[bool, Field(description="False if you are giving up.")] = True,
    more_stages: Annotated[bool, Field(description="True if the task goes on from here.")] = False,
) -> Result:
    """Submit the task, or one stage of a task with several goals. Call it only when you are
    inside the room or within a metre of the object, or to give up."""
    if success and more_stages:
        return Result("That stage is submitted. Go on to the next.")
    return Result(summary, ending="success" if success else "gave_up")
