"""The tool that runs a learned skill."""

from typing import Annotated

from pydantic import Field

from evolife.agent.results import Result
from evolife.agent.tools.tool import CandidateId, ObjectId, PlaceId, SceneId
from evolife.agent.workspace import Workspace
from evolife.errors import Failure


def run_skill(
    work: Workspace,
    skill: Annotated[str, Field(max_length=60, description="Its name.")],
    candidate: CandidateId | None = None,
    at_most: Annotated[float | None, Field(ge=0.5)] = None,
    object: ObjectId | None = None,
    place: PlaceId | None = None,
    scene: SceneId | None = None,
    query: Annotated[str | None, Field(max_length=200)] = None,
    question: Annotated[str | None, Field(min_length=1, max_length=400)] = None,
    way_to: Annotated[str | None, Field(max_length=80)] = None,
) -> Result:
    """Run one of the skills that the latest result lists, with the arguments in its brackets.
    It makes several calls as one decision, mends the setbacks that it knows, and stops early if
    something changes. Prefer it to the first of its steps alone."""
    if skill not in work.skills:
        listed = ", ".join(work.skills) or "none"
        raise Failure("not_found", f"No skill of that name applies now. Those that do: {listed}.")
    targets = {"candidate": candidate, "object": object, "place": place, "scene": scene}
    offered = targets | {"at_most": at_most, "query": query, "question": question, "way_to": way_to}
    card, given = work.skills[skill], {k: v for k, v in offered.items() if v is not None}
    if missing := [name for name in card.required if name not in given]:
        raise Failure("invalid", f"The skill {skill} needs: {', '.join(missing)}.")
    return Result("", chosen=(card, given))
