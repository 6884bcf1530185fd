"""Speaking the robot's questions, and hearing answers and tasks."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from queue import Queue

from evolife import extras
from evolife.config import Config
from evolife.errors import Failure, InputError
from evolife.geometry import Array
from evolife.help import orders
from evolife.help.audio import Audio
from evolife.help.desk import Desk, Question
from evolife.help.speech import Piper, Utterances, Whisper
from evolife.words import words

ECHO = 0.3  # seconds for which its own voice may still reach the microphone
RETRY = 5.0
log = logging.getLogger(__name__)


class Voice:
    def __init__(
        self,
        settings: Config,
        desk: Desk,
        run_task: Callable[[str], str],
        cancel_task: Callable[[], None],
    ) -> None:
        """`run_task` returns what to say when the task has ended."""
        extras.require("speech")
        extras.use_half_the_cores()
        config, self._free_speech = settings.speech, settings.planner.name == "llm"
        self._audio, self._utterances = Audio(config), Utterances()
        self._piper, self._whisper = (
            Piper(config.voice),
            Whisper(config.recogniser, config.language),
        )
        self._name, self._desk = config.name, desk
        self._run_task, self._cancel_task = run_task, cancel_task
        self._to_say: Queue[Question] = Queue()
        self._heard: Queue[tuple[int, Array]] = Queue()
        self._deaf_until, self._asked = 0.0, 0
        parts = {
            "speaking": self._speak,
            "listening": self._listen,
            "understanding": self._understand,
        }
        self._troubles = dict.fromkeys(parts, "")
        desk.listeners.append(self._to_say.put)
        desk.trouble = self.trouble
        for part in parts.items():
            threading.Thread(target=self._keep_up, args=part, daemon=True).start()

    def trouble(self) -> str:
        return " ".join(filter(None, self._troubles.values()))

    def _speak(self) -> None:
        """A question that has been answered in text is dropped, even in mid-sentence."""
        while True:
            line = self._to_say.get()
            if not line.text or not self._is_due(line):
                continue
            try:
                with closing(self._audio.play(*self._piper.speak(line.text))) as playing:
                    self._deaf_until = float("inf")
                    all(self._is_due(line) for _ in playing)
            finally:
                self._deaf_until, self._asked = time.monotonic() + ECHO, line.id or self._asked
            self._report("speaking", "")

    def _is_due(self, line: Question) -> bool:
        return line.id in (0, self._desk.question.id)

    def _listen(self) -> None:
        for block in self._audio.record():
            self._report("listening", "")
            if time.monotonic() < self._deaf_until:
                self._utterances.forget()
                continue
            for utterance in self._utterances.feed(block):
                # What was said before a question was put is no answer to it.
                answers = self._asked if self._asked == self._desk.question.id else 0
                if (answers or self._name) and self._heard.qsize() < 3:
                    self._heard.put((answers, utterance))

    def _understand(self) -> None:
        while True:
            question_id, utterance = self._heard.get()
            heard = self._whisper.hear(utterance)
            self._report("understanding", "")
            order = orders.addressed(heard, self._name)
            if order and orders.means_stop(order):
                self._cancel_task()
            elif question_id and words(heard):
                self._desk.answer(question_id, order or heard)
            elif order and words(order) and (self._free_speech or orders.is_a_task(order)):
                threading.Thread(target=self._carry_out, args=[order], daemon=True).start()

    def _keep_up(self, part: str, work: Callable[[], None]) -> None:
        while True:
            try:
                work()
            except Exception as error:  # a device, a model or a GPU may fail, and come back
                self._report(part, getattr(error, "message", f"Speech failed: {error!r}."))
            time.sleep(RETRY)

    def _carry_out(self, task: str) -> None:
        try:
            said = self._run_task(task)
        except (Failure, InputError) as error:
            said = str(error)
        self._to_say.put(Question(text=said))

    def _report(self, part: str, trouble: str) -> None:
        if trouble and trouble != self._troubles[part]:
            log.warning("%s Questions and answers still work in text.", trouble)
        self._troubles[part] = trouble
