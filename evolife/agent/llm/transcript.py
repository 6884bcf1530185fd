"""What a model is shown of its task so far, within a fixed size.

Old turns lose their details at once and are dropped in blocks, so that most of each request is
the same as the last, and a server can cache it.
"""

import json
import re
from dataclasses import dataclass

from evolife.agent.llm.dialects import Dialect, Said
from evolife.agent.pictures import Picture
from evolife.agent.results import Brief, Result
from evolife.agent.wording import closed, defused, quoted, skills_section
from evolife.endpoint import Message, user_says

MOST_TOKENS = 6000
LEAST_ROOM = 1200  # for turns, however long the task's own text
NOTES_SHARE = 0.15
# A little more than the tokenizers that were tried make of our text, JSON and other scripts.
PIECE = re.compile(r" ?[A-Za-z]{1,9}|\d| ?[!-/:-@\[-`{-~]{1,3}|\S")


def tokens(value: object) -> int:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return len(PIECE.findall(text))


def text_tokens(messages: list[Message]) -> int:
    total = 0
    for message in messages:
        total += 5 + sum(tokens(part.get("text", "")) for part in _parts(message))
        total += sum(10 + tokens(c["function"]["arguments"]) for c in message.get("tool_calls", []))
    return total


@dataclass(frozen=True)
class Turn:
    number: int
    said: Said | None  # None for the look that the task starts with
    result: Result


class Transcript:
    def __init__(self, system: str, dialect: Dialect, brief: Brief, pictures: int) -> None:
        self._system, self._dialect, self._brief = system, dialect, brief
        self._goal = [brief.picture] if brief.picture and pictures > 1 else []
        self._pictures = pictures - len(self._goal)
        self._turns: list[Turn] = []
        self._notes: list[str] = []
        self._stages = self._dropped = 0
        self.fixed = tokens(dialect.options.get("tools", ""))
        self._room = max(MOST_TOKENS - self.fixed - text_tokens(self._opening()), LEAST_ROOM)

    def add(self, said: Said | None, result: Result) -> None:
        self._turns.append(Turn(self._dropped + len(self._turns), said, result))
        if self._size() > self._room:
            while len(self._turns) > len(self._current()) and self._size() > 0.7 * self._room:
                self._drop(0)
            while len(self._turns) > 2 and self._size() > self._room:
                self._drop(1)  # the latest look stays

    def messages(self) -> list[Message]:
        spare = self._room - self._size(details=False)
        return joined(self._opening() + self._body(spare) + self._shown())

    def _opening(self) -> list[Message]:
        brief, lines = self._brief, [f"Task: {defused(self._brief.text)}"]
        if not brief.can_ask:
            lines.append("There is nobody to ask.")
        if brief.pictured:
            lines.append(f"The task came with a picture, seemingly of: {quoted(brief.pictured)}.")
        if self._goal:
            lines.append("The goal is what this picture shows:")
        elif brief.picture:
            lines.append("You cannot be shown the task's picture of its goal.")
        return [
            {"role": "system", "content": self._system},
            user_says("\n".join(lines), *self._goal),
        ]

    def _current(self) -> list[Turn]:
        """From the latest look on. Nothing older holds where the robot now stands."""
        looks = [n for n, turn in enumerate(self._turns) if turn.result.candidates is not None]
        return self._turns[max(looks, default=0) :]

    def _body(self, spare: float) -> list[Message]:
        current, details = self._current(), {}
        detailed = {t.number: t for t in (current[0], *current[-2:]) if self._details(t)}
        for left, turn in enumerate(sorted(detailed.values(), key=self._cost), -len(detailed)):
            details[turn.number] = _clipped(self._details(turn), spare / -left)
            spare -= tokens(details[turn.number])
        messages = [user_says(self._earlier())] if self._dropped else []
        for turn in self._turns:
            result = turn.result
            text = result.text if result.status == "ok" else f"[{result.status}] {result.text}"
            text = f"{_clipped(text, self._room / 4)}\n{details.get(turn.number, '')}".strip()
            messages += self._dialect.exchange(turn.number, turn.said, text)
        return messages

    def _details(self, turn: Turn) -> str:
        unshown = [one for one in turn.result.pictures if one not in self._latest_pictures()]
        views = "".join(f"{one.words}\n" for one in unshown if one.words)
        skills = turn.result.skills if turn is self._turns[-1] else []
        return views + turn.result.details + skills_section(skills)

    def _cost(self, turn: Turn) -> int:
        return tokens(self._details(turn))

    def _latest_pictures(self) -> list[Picture]:
        """The newest results' first pictures: of four views, the front matters most."""
        newest = [one for turn in self._current()[::-1] for one in turn.result.pictures]
        return sorted(newest[: self._pictures], key=lambda picture: int(picture.id[1:]))

    def _shown(self) -> list[Message]:
        """Servers reject or ignore a picture in a tool message."""
        return [user_says(f"{one.title}:", one.encoded) for one in self._latest_pictures()]

    def _earlier(self) -> str:
        stages = f" You submitted {self._stages} of the task's stages in them." * bool(self._stages)
        return "\n".join([f"{self._dropped} earlier calls are left out.{stages}", *self._notes])

    def _size(self, details: bool = True) -> int:
        return text_tokens(self._body(float("inf") if details else 0))

    def _drop(self, index: int) -> None:
        turn, self._dropped = self._turns.pop(index), self._dropped + 1
        self._stages += bool(turn.said and turn.said.call.tool == "stop") & (
            turn.result.status == "ok"
        )
        if turn.result.exchange:
            self._notes.append(_clipped(f"Earlier: {turn.result.text}", NOTES_SHARE * self._room))
            while tokens(self._notes) > NOTES_SHARE * self._room and len(self._notes) > 1:
                self._notes.pop(0)


def joined(messages: list[Message]) -> list[Message]:
    """Many chat templates refuse two user messages in a row."""
    merged = messages[:1]
    for message in messages[1:]:
        if not message["role"] == merged[-1]["role"] == "user":
            merged.append(message)
        elif isinstance(message["content"], str) and isinstance(merged[-1]["content"], str):
            merged[-1] = user_says(f"{merged[-1]['content']}\n\n{message['content']}")
        else:
            merged[-1] = {"role": "user", "content": _parts(merged[-1]) + _parts(message)}
    return merged


def _parts(message: Message) -> list[Message]:
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _clipped(text: str, room: float) -> str:
    """Drops the last lines of the longest sections first, and never leaves a quotation open."""
    sections = [part.splitlines() for part in re.split(r"\n(?! )", text.strip())]
    sizes = [[tokens(line) for line in lines] for lines in sections]
    while sum(map(sum, sizes)) > room and any(len(lines) > 1 for lines in sections):
        longest = max(range(len(sizes)), key=lambda n: sum(sizes[n][1:]))
        del sections[longest][-1], sizes[longest][-1]
    text = "\n".join(line for lines in sections for line in lines)
    if room < 1 or tokens(text) <= room:
        return text if room >= 1 else ""
    return closed(text[: list(PIECE.finditer(text))[int(room) - 1].start()])
