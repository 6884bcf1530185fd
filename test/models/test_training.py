import json
import math

import pytest
from cards import searches

from evolife.errors import InputError
from evolife.skills.mining import Miner
from evolife.training.examples import PARTS, Example
from evolife.training.supervision import Supervisor

pytestmark = pytest.mark.models
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A student and a teacher with SmolLM2's tokenizer, and next to no weights."""
    import transformers

    folder, tokenizer = (
        tmp_path_factory.mktemp("tiny"),
        transformers.AutoTokenizer.from_pretrained(SMOL),
    )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), num_attention_heads=2, **sizes)
    for seed, name in enumerate(("student", "teacher")):
        transformers.set_seed(seed)
        transformers.LlamaForCausalLM(config).save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return str(folder / "student"), str(folder / "teacher")


def test_the_distillation_loss_matches_a_case_worked_by_hand():
    import torch

    from evolife.training.losses import forward_kl

    teacher = torch.tensor([[0.5, 0.3, 0.2], [0.1, 0.2, 0.7]]).log()
    student = torch.tensor([[0.25, 0.25, 0.5], [0.5, 0.4, 0.1]]).log().requires_grad_()
    loss = forward_kl(student, teacher + 5, top=2)
    by_hand = 0.5 * math.log(2) + 0.3 * math.log(1.2) + 0.7 * math.log(7) + 0.2 * math.log(0.5)
    assert loss.item() == pytest.approx(by_hand)
    loss.backward()  # 0.8 q - p within the top two, and 0.8 q outside them
    assert student.grad[0].tolist() == pytest.approx([-0.3, -0.1, 0.4])
    wide = torch.arange(40.0)[None] / 100
    p = wide.softmax(-1)[0, 8:]
    assert forward_kl(0 * wide, wide).item() == pytest.approx(
        (p * (40 * p).log()).sum().item(), 1e-4
    )


def test_only_the_replys_positions_count(tiny):
    import torch

    from evolife.training.chat_model import ChatModel
    from evolife.training.losses import imitation, reply_logits

    model, prompt, reply = ChatModel(tiny[0]).model, [5, 6, 7, 8], [9, 10, 2]
    masked = model(torch.tensor([prompt + reply]), labels=torch.tensor([[-100] * 4 + reply])).loss
    assert imitation(reply_logits(model, prompt, reply), reply).item() / 3 == pytest.approx(
        masked.item()
    )


def test_an_interrupted_run_resumes_to_the_same_model(tiny, tmp_path, monkeypatch):
    from evolife.training import trainer

    made = Supervisor(Miner(), 2, "").examples(["generate"], searches(tmp_path / "t"), [], 3)
    examples = dict(zip(PARTS, [list(made)] * 4, strict=True))
    recipe = trainer.Recipe(*tiny, 4, 3, 2, 1e-2, 1e-2, 6, 2, 0)
    rows = list(trainer.Trainer(examples, recipe, tmp_path / "whole").run())
    assert [row["after"] for row in rows] == ["no training", *PARTS[:3]]
    assert rows[2]["losses"][-1] < rows[1]["losses"][0] - 0.2

    monkeypatch.setattr(trainer, "SAVE_EVERY", 0.0)
    step, steps = trainer.Trainer._step, []

    def interrupted(*arguments):
        steps.append(arguments[1:3])
        if len(steps) in (3, 11):
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(trainer.Trainer, "_step", interrupted)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            list(trainer.Trainer(examples, recipe, tmp_path / "cut").run())
    assert list(trainer.Trainer(examples, recipe, tmp_path / "cut").run()) == rows
    assert len(steps) == 11 + 2 and json.loads((tmp_path / "cut/summary.json").read_text()) == rows
    whole, cut = (
        (tmp_path / run / "model/model.safetensors").read_bytes() for run in ("whole", "cut")
    )
    assert whole == cut

    other = examples | {"oracle": [Example.of("act", [{"role": "user", "content": "Go."}], "No.")]}
    with pytest.raises(InputError, match="other data"):
        trainer.Trainer(other, recipe, tmp_path / "cut")
