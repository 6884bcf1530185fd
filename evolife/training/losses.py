"""The two losses. Both count the positions of the reply, and none of the prompt."""

from typing import Any

import torch

TOP = 32


def reply_logits(model: Any, prompt: list[int], reply: list[int]) -> torch.Tensor:
    """Row n is the model's guess at token n of the reply."""
    tokens = torch.tensor([prompt + reply[:-1]], device=model.device)
    return model(tokens, logits_to_keep=len(reply), use_cache=False).logits[0].float()


def imitation(logits: torch.Tensor, reply: list[int]) -> torch.Tensor:
    wanted = torch.tensor(reply, device=logits.device)
    return torch.nn.functional.cross_entropy(logits, wanted, reduction="sum")


def forward_kl(student: torch.Tensor, teacher: torch.Tensor, top: int = TOP) -> torch.Tensor:
    """The sum of p log(p / q) over the teacher's likeliest tokens. Neither is renormalised."""
    log_p, tokens = teacher.detach().log_softmax(-1).topk(top)
    log_q = student.log_softmax(-1).gather(-1, tokens)
    return (log_p.exp() * (log_p - log_q)).sum()
