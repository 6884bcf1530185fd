"""The tools that speak to people."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from evolife.agent.results import Result
from evolife.agent.wording import age, quoted, turned
from evolife.agent.workspace import Workspace
from evolife.errors import Failure
from evolife.memory.records import Event, Exchange
from evolife.words import joined

HELD_BY_ZONES = (
    "I am not sure where I am, so I keep off all floor where a keep-out zone may lie. Tell me "
    "where I am, drive me by hand to a spot that I can recognise, or say in the console that this "
    "is a new building."
)
STEPPING_ASIDE = 4.0  # seconds


def ask_human(
    work: Workspace,
    question: Annotated[str, Field(min_length=1, max_length=400)],
    way_to: Annotated[str, Field(max_length=80, description="The goal, if you ask the way.")] = "",
) -> Result:
    """Ask a person nearby for the way, to confirm something, or to open a door, and wait for
    the answer. Their left and right are yours, as you stand now. If you have asked the way to
    the same goal here before, you get that answer first."""
    memory, first_time = work.services.memory, joined(way_to) not in work.asked_about
    work.asked_about.add(joined(way_to))
    if way_to and first_time and (earlier := memory.answers(way_to, work.pose)):
        return _reused(work, earlier[0])
    if not work.config.ask_people:
        raise Failure("no_answer", "There is nobody to ask. Carry on alone.")
    work.questions += 1
    answer = _ask(work, question, work.config.answer_timeout)
    work.asked_at = work.pose, work.driven
    work.dialogue.append(exchange := Exchange(question, answer))
    memory.record(Event("dialogue", way_to, question, answer, work.pose))
    return Result(f"The person says: {quoted(answer)}", exchange=exchange)


def ask_to_pass(work: Workspace) -> None:
    """People step aside without a word, so no answer is waited for, or counted as a question."""
    try:
        if work.config.ask_people:
            _ask(work, "Excuse me, could you let me pass?", STEPPING_ASIDE)
    except Failure as failure:
        if failure.status != "no_answer":
            raise


def _ask(work: Workspace, question: str, timeout: float) -> str:
    try:
        return work.cancel.wait_for(lambda: work.services.help.ask(question, timeout))
    except Failure:
        if work.cancel.due:
            with suppress(Failure):
                work.services.help.withdraw()
        raise


def _reused(work: Workspace, event: Event) -> Result:
    work.asked_at = event.pose, work.driven
    since = f"Since then: {turn}" if (turn := turned(event.pose, work.pose)) else ""
    text = (
        f"You did not ask, since a person told you here {age(work.began - event.at)}: "
        f"{quoted(event.outcome)} {since} If that does not help, ask again."
    )
    return Result(text, exchange=Exchange(event.detail, event.outcome), heard_at=event.pose)


def stop(
    work: Workspace,
    summary: Annotated[str, Field(max_length=400, description="What to tell the user.")],
    success: Annotated[bool, Field(description="False if you are giving up.")] = True,
    more_stages: Annotated[bool, Field(description="True if the task goes on from here.")] = False,
) -> Result:
    """Submit the task, or one stage of a task with several goals. Call it only when you are
    inside the room or within a metre of the object, or to give up."""
    if success and more_stages:
        work.sought = work.presumed = ""
        work.asked_at = None
        return Result("That stage is submitted. Go on to the next.")
    if not success and work.zones_unplaced:
        summary = f"{summary} {HELD_BY_ZONES}"
    return Result(summary, ending="success" if success else "gave_up")
