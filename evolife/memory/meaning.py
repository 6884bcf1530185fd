"""Comparing names by what they mean, with a sentence model on ONNX. It is an extra."""

import logging
import re
from collections.abc import Set
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from evolife.geometry import Array

MODEL_FILE, TOKENIZER_FILE = "onnx/model_quantized.onnx", "tokenizer.json"
RELATED = 0.6  # a cosine: "lift" and "elevator" are just over it, and "chair" and "sofa" under
SYNONYM = 0.8
MOST_RELATED = 3
DIGIT = re.compile(r"\d")
INSTALL = "pip install '.[meaning]'"


class Meaning:
    def __init__(self, model: str) -> None:
        """`model` is a folder, or a name on the Hugging Face hub."""
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_file(model, MODEL_FILE), options)
        self._tokenizer = Tokenizer.from_file(_file(model, TOKENIZER_FILE))
        self._tokenizer.no_padding()
        self._met: set[str] = set()
        self._names: list[str] = []
        self._vectors = np.zeros((0, len(self._embed(""))), np.float32)

    def learn(self, names: Set[str]) -> None:
        """Numbers are left out, since room 625 is nothing like room 626."""
        if new := [name for name in names - self._met if not DIGIT.search(name)]:
            self._vectors = np.vstack([self._vectors, *map(self._embed, new)])
            self._names += new
        self._met |= names

    def related(self, query: str, names: Set[str]) -> list[tuple[float, str]]:
        """The nearest few names, with their cosines."""
        if DIGIT.search(query):
            return []
        self.learn(names)
        cosines = self._vectors @ self._embed(query)
        near = ((float(cosines[n]), self._names[n]) for n in np.flatnonzero(cosines >= RELATED))
        return sorted((pair for pair in near if pair[1] in names), reverse=True)[:MOST_RELATED]

    def _embed(self, text: str) -> Array:
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)


def load_meaning(model: str) -> Meaning | None:
    """None where the extra is not installed. A robot that cannot get the model still remembers."""
    if not model or not all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers"))):
        return None
    try:
        return Meaning(model)
    except Exception as error:  # the hub, ONNX Runtime and the tokenizer each raise their own
        cause = " ".join(str(error).split())[:200]
        logging.getLogger(__name__).warning("Searching by words only. %s failed: %s", model, cause)
        return None


def _file(model: str, name: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if (folder := Path(model).expanduser()).is_dir():
        return str(folder / name)
    cached = try_to_load_from_cache(model, name)  # so that only the first start needs a network
    return cached if isinstance(cached, str) else hf_hub_download(model, name)
