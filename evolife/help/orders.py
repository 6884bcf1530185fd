"""What someone says to the robot by its name."""

from evolife.agent.planners.statements import split
from evolife.words import words

GREETINGS = {"hey", "hi", "hello", "ok", "okay"}
STOPS = {"stop", "halt", "cancel", "wait", "freeze", "don't", "not", "stay"}
ERRANDS = set(
    "come drive fetch find go head lead locate look move return search show take where".split()
)


def addressed(heard: str, name: str) -> str | None:
    """The rest of a sentence that starts or ends with the name."""
    said, called = heard.split(), words(name)
    said = said[1:] if GREETINGS.intersection(words("".join(said[:1]))) - set(called) else said
    if called and words(" ".join(said[: len(called)])) == called:
        return " ".join(said[len(called) :])
    # At the end it needs its comma, unlike in "I saw a robot". A stop needs none.
    rest = " ".join(said[: -len(called)])
    at_end = called and words(" ".join(said[-len(called) :])) == called
    return rest.rstrip(",") if at_end and (rest.endswith(",") or means_stop(rest)) else None


def means_stop(order: str) -> bool:
    """As "could you stop" and "don't move" do, and "go to the bus stop" does not."""
    telling = [word for word in words(order) if word in STOPS | ERRANDS]
    return bool(telling) and telling[0] in STOPS


def is_a_task(order: str) -> bool:
    """For the builtin planner, which would search the building for "thank you"."""
    return bool(ERRANDS.intersection(words(order)) or split(order)[0])
