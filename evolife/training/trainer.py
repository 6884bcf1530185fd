"""PRACTICE's curriculum: oracle runs, then successes against failures, then distillation."""

import hashlib
import json
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch

from evolife.errors import InputError
from evolife.skills.learning import chunks
from evolife.training.chat_model import DEVICE, ChatModel, computing
from evolife.training.examples import Example
from evolife.training.losses import forward_kl, imitation, reply_logits

SAVE_EVERY = 120.0  # seconds
WARM_UP = 0.1  # of a stage
WRITTEN_AT_ONCE = 8


@dataclass(frozen=True)
class Recipe:
    student: str
    teacher: str
    steps: int
    distil_steps: int
    batch: int
    rate: float
    distil_rate: float
    reply_tokens: int
    unseen: int
    seed: int


class Trainer:
    def __init__(self, examples: dict[str, list[Example]], recipe: Recipe, out: Path) -> None:
        self._examples, self._recipe, self._out = examples, recipe, out
        data = hashlib.sha256(repr([e.messages for p in examples.values() for e in p]).encode())
        self._settings = asdict(recipe) | {"data": data.hexdigest()}
        out.mkdir(parents=True, exist_ok=True)
        saved = self._saved()
        self._student, self._teacher = ChatModel(recipe.student), ChatModel(recipe.teacher, True)
        self._check()
        self._optimiser = torch.optim.AdamW(self._student.model.parameters(), weight_decay=0.0)
        self._rows: list[dict[str, Any]] = saved.get("rows", [])  # one for each finished stage
        self._losses: list[float] = saved.get("losses", [])  # one for each step of the next
        if saved:
            self._student.model.load_state_dict(saved["model"])
            self._optimiser.load_state_dict(saved["optimiser"])
        self._saved_at = time.monotonic()

    def run(self) -> Iterator[dict[str, Any]]:
        """The share of valid replies to the unseen examples, at first and after each stage."""
        recipe = self._recipe
        stages = [
            ("no training", 0, 0.0),
            ("oracle", recipe.steps, recipe.rate),
            ("contrast", recipe.steps, recipe.rate),
            ("distillation", recipe.distil_steps, recipe.distil_rate),
        ]
        yield from list(self._rows)
        for stage, steps, rate in stages[len(self._rows) :]:
            for step in range(len(self._losses), steps):
                share = min((step + 1) / (WARM_UP * steps), 1.0) * (1 - step / steps)
                self._losses.append(loss := self._step(stage, step, rate * share))
                print(f"{stage}: step {step + 1} of {steps}, loss {loss:.4f}", file=sys.stderr)
                if time.monotonic() - self._saved_at > SAVE_EVERY:
                    self._save()
            self._rows.append({"after": stage, **self._judged(), "losses": self._losses})
            self._losses = []
            self._optimiser.state.clear()
            self._save()
            yield self._rows[-1]
        self._student.model.save_pretrained(self._out / "model")
        self._student.tokenizer.save_pretrained(self._out / "model")

    def _step(self, stage: str, step: int, rate: float) -> float:
        """All that is random in it follows from its number, so a resumed run is the same run."""
        student, size, examples = self._student, self._recipe.batch, self._examples[stage]
        rng = random.Random(f"{self._recipe.seed}/{stage}")
        order = rng.sample(examples, len(examples))
        batch = [order[n % len(order)] for n in range(step * size, (step + 1) * size)]
        torch.manual_seed(rng.getrandbits(32) + step)
        prompts, distilling = [*map(student.prompt, batch)], stage == "distillation"
        if distilling:
            replies = student.write(prompts, self._recipe.reply_tokens, sample=True)
        else:
            replies = [*map(student.reply, batch)]
        total, tokens = 0.0, sum(map(len, replies))
        for prompt, reply in zip(prompts, replies, strict=True):
            with computing():
                logits = reply_logits(student.model, prompt, reply)
                taught = reply_logits(self._teacher.model, prompt, reply) if distilling else None
            loss = (
                imitation(logits, reply) if taught is None else forward_kl(logits, taught)
            ) / tokens
            loss.backward()
            total += loss.item()
        torch.nn.utils.clip_grad_norm_(student.model.parameters(), 1.0)
        self._optimiser.param_groups[0]["lr"] = rate
        self._optimiser.step()
        self._optimiser.zero_grad()
        return total

    def _judged(self) -> dict[str, Any]:
        student, valid, written, replies = self._student, 0, 0, []
        unseen = self._examples["unseen"][: self._recipe.unseen]
        for batch in chunks(sorted(unseen, key=lambda e: len(student.prompt(e))), WRITTEN_AT_ONCE):
            said = student.write([*map(student.prompt, batch)], self._recipe.reply_tokens, False)
            texts = student.tokenizer.batch_decode(said, skip_special_tokens=True)
            for example, text in zip(batch, texts, strict=True):
                good, made = example.judge(text)
                valid, written = valid + good, written + made
                replies.append({"kind": example.kind, "valid": good, "written": made, "text": text})
        return {
            "valid": valid,
            "written": written,
            "share": 100 * valid / written,
            "whole": sum(one["valid"] == one["written"] for one in replies),
            "replies": replies,
        }

    def _check(self) -> None:
        student, teacher = self._student, self._teacher
        if student.tokenizer.get_vocab() != teacher.tokenizer.get_vocab():
            raise InputError("The student and the teacher must have the same tokenizer.")
        every = [example for part in self._examples.values() for example in part]
        longest = max(len(student.prompt(one)) + len(student.reply(one)) for one in every)
        for one in (student, teacher):
            if longest > (most := getattr(one.model.config, "max_position_embeddings", longest)):
                raise InputError(f"An example has {longest} tokens, and {one.name} takes {most}.")

    def _saved(self) -> dict[str, Any]:
        if not (file := self._out / "checkpoint.pt").exists():
            if (self._out / "model").exists():
                raise InputError(f"{self._out} holds a model already. Name another folder.")
            return {}
        try:
            saved = torch.load(file, DEVICE, weights_only=True)
            settings = saved["settings"]
        except Exception:  # torch has many kinds
            raise InputError(f"The checkpoint {file} is damaged. Name another folder.") from None
        if settings != self._settings:
            raise InputError(f"{self._out} holds a run of other data or settings. Name another.")
        return saved

    def _save(self) -> None:
        weights = {
            "model": self._student.model.state_dict(),
            "optimiser": self._optimiser.state_dict(),
        }
        progress = {"settings": self._settings, "rows": self._rows, "losses": self._losses}
        torch.save(weights | progress, draft := self._out / "checkpoint.tmp")
        draft.replace(self._out / "checkpoint.pt")
        (self._out / "summary.json").write_text(json.dumps(self._rows, indent=2) + "\n")
        self._saved_at = time.monotonic()
