"""Learning skills round by round. The test tasks are only reported on, and decide nothing."""

from collections.abc import Sequence

from evolife.bench.gym import Gym
from evolife.bench.pairing import harm, means
from evolife.bench.scoring import Record
from evolife.bench.suites.troubles import Trial
from evolife.skills.cards import EMPTY, Library
from evolife.skills.edits import applied
from evolife.skills.learning import Learner, learn
from evolife.skills.runs import Run


def learn_in_rounds(
    gym: Gym,
    learner: Learner,
    practice: Sequence[Sequence[Trial]],
    checks: Sequence[Trial],
    tests: Sequence[Trial],
) -> tuple[Library, Record]:
    """The last library, and how each round's did."""

    def improved(library: Library, runs: Sequence[Run]) -> tuple[Library, Record]:
        found, worse = learn(learner, library, runs), ""
        proposed = applied(library, found.edits)
        if found.edits:
            worse = harm(*(gym.score("validation", checks, one) for one in (library, proposed)))
        library = library if worse else proposed
        verdict = f"Refused: {worse}" if worse else "Adopted" if found.edits else "No edits"
        edits = {"edits": [*map(str, found.edits)], "rejected": found.rejected}
        return library, point(library) | edits | {"verdict": verdict}

    def point(library: Library) -> Record:
        return {"cards": len(library.cards), **means(gym.score("test", tests, library))}

    library, runs, curve = EMPTY, [], [{"round": 0, **point(EMPTY), "verdict": ""}]
    for number, drawn in enumerate(practice, 1):
        runs += gym.practise(f"practice-{number}", drawn, library)
        if number == 1:  # later runs use what was learned from failures too
            successes_only = improved(EMPTY, [run for run in runs if run.success])[1]
        library, reached = improved(library, runs)
        curve.append({"round": number, **reached})
    return library, {"rounds": curve, "successes_only": successes_only}
