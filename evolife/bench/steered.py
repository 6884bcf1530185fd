"""A benchmark episode whose calls come from a client. It sees the tasks, and at last the score."""

import json
import threading
from pathlib import Path
from typing import Any

from evolife.agent.llm.schemas import described
from evolife.agent.steering import Reply, Steering
from evolife.agent.tools.loading import toolbox
from evolife.bench.job import Job, run_job
from evolife.bench.results import Results
from evolife.bench.summary import summarise
from evolife.errors import InputError

OVER = Reply("invalid", "The episode is over.", ended=True)


class SteeredEpisode:
    def __init__(self, job: Job, out: Path) -> None:
        self._job, self._out, self._results = job, out, Results(out, [job])
        if not self._results.pending:
            raise InputError(f"{out} holds this episode's result already. Name another folder.")
        self._steering, self._over = Steering(), False
        self._thread = threading.Thread(target=self._run, daemon=True)

    def tools(self) -> list[dict[str, Any]]:
        return described(toolbox(self._job.setup.config.tools))

    def start(self, text: str) -> Reply:
        if self._thread.ident:
            return OVER if self._over else Reply("invalid", "You have a task. End it with stop.")
        self._thread.start()
        return self._steering.call("", "", None)

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        if not self._thread.ident:
            return Reply("invalid", "Call start_task first, to get your task.")
        return OVER if self._over else self._steering.call(tool, json.dumps(arguments), None)

    def cancel(self) -> None:
        """The call runs to its end, since a client's timeout should not cost it the episode."""

    def close(self) -> None:
        """What is left of the episode fails, and is scored so."""
        self._steering.abandon()
        if self._thread.ident:
            self._thread.join()

    def _run(self) -> None:
        ending = Reply("unavailable", "The episode could not be run.", ended=True)
        try:
            with self._results as results:
                results.add(self._job, run_job(self._job, self._steering.planner))
                [row] = summarise(results.lines)
            (self._out / "summary.json").write_text(json.dumps([row], indent=2) + "\n")
            score = f"SR {row['sr']:.0f} and SPL {row['spl']:.0f}, over {row['tasks']} task(s)"
            ending = Reply("success", f"The episode is over. Your score: {score}.", ended=True)
        except (InputError, OSError) as error:
            ending = Reply("unavailable", str(error), ended=True)
        finally:
            self._over = True
            self._steering.end(ending)
