"""A Transformers chat model, on a GPU if there is one."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import torch
import transformers

from evolife.errors import InputError
from evolife.extras import fetched
from evolife.training.examples import Example

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
HALVED = DEVICE == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def computing() -> AbstractContextManager[Any]:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=HALVED)


class ChatModel:
    def __init__(self, name: str, frozen: bool = False) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        precision = torch.bfloat16 if frozen and HALVED else torch.float32

        def load(**where: bool) -> Any:
            model = transformers.AutoModelForCausalLM.from_pretrained(
                name, dtype=precision, **where
            )
            return model, transformers.AutoTokenizer.from_pretrained(name, **where)

        model, self.tokenizer = fetched(name, load)
        self.name, self.model = name, model.to(DEVICE).eval().requires_grad_(not frozen)
        if not self.tokenizer.chat_template:
            raise InputError(f"{name} is no chat model: its tokenizer has no chat template.")

    def prompt(self, example: Example) -> list[int]:
        messages = [said.model_dump() for said in example.messages[:-1]]
        options = {"add_generation_prompt": True, "return_dict": False}
        return self.tokenizer.apply_chat_template(messages, **options)

    def reply(self, example: Example) -> list[int]:
        tokens = self.tokenizer.encode(example.messages[-1].content, add_special_tokens=False)
        return [*tokens, self.tokenizer.eos_token_id]

    def write(self, prompts: Sequence[list[int]], most: int, sample: bool) -> list[list[int]]:
        """Each reply, with any end mark. A sample is of the plain distribution."""
        end, longest = self.tokenizer.eos_token_id, max(map(len, prompts))
        tokens = torch.tensor([[end] * (longest - len(p)) + p for p in prompts], device=DEVICE)
        mask = torch.tensor(
            [[0] * (longest - len(p)) + [1] * len(p) for p in prompts], device=DEVICE
        )
        plain = {"temperature": 1.0, "top_k": 0, "top_p": 1.0, "repetition_penalty": 1.0}
        ends = {"max_new_tokens": most, "eos_token_id": end, "pad_token_id": end}
        with computing():
            written = self.model.generate(
                tokens, attention_mask=mask, do_sample=sample, **plain, **ends
            )
        replies = written[:, longest:].tolist()
        return [reply[: [*reply, end].index(end) + 1] for reply in replies]
