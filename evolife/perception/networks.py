"""The two pretrained networks: OWL-ViT finds boxes, and SigLIP says what a picture shows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np

from evolife.extras import pretrained
from evolife.geometry import Array


class _Network(ABC):
    """Compares pictures with names in a space that they share."""

    def __init__(self, kind: str, name: str) -> None:
        self.name = name
        self._model, self._processor = pretrained(kind, name)
        self._names: dict[tuple[str, ...], Array] = {}
        self.on_gpu = self._model.device.type != "cpu"

    def meanings(self, kinds: Sequence[Sequence[str]]) -> Array:
        """A unit vector for each list of synonyms."""
        for kind in map(tuple, kinds):
            if kind not in self._names:
                self._names[kind] = _unit(_unit(self._read(kind)).mean(axis=0))
        return np.array([self._names[tuple(kind)] for kind in kinds])

    @abstractmethod
    def _read(self, names: Sequence[str]) -> Array: ...

    def _tokens(self, texts: list[str], length: int) -> Any:
        options = {"padding": "max_length", "max_length": length, "truncation": True}
        texts = [text.encode(errors="replace").decode() for text in texts]
        tokens = self._processor.tokenizer(texts, return_tensors="pt", **options)
        return tokens.to(self._model.device)

    def _pixels(self, images: Sequence[Array], size: tuple[int, int]) -> Any:
        import torch

        scale = self._processor.image_processor
        batch = np.array(
            [cv2.resize(one, size, interpolation=_method(one, size)) for one in images]
        )
        batch = (batch / np.float32(255) - np.float32(scale.image_mean)) / np.float32(
            scale.image_std
        )
        return torch.from_numpy(batch).permute(0, 3, 1, 2).to(self._model.device, self._model.dtype)


class Owl(_Network):
    def __init__(self, name: str) -> None:
        super().__init__("AutoModelForZeroShotObjectDetection", name)

    def propose(self, rgb: Array, kinds: Sequence[Sequence[str]]) -> tuple[Array, Array]:
        """A box for each patch, as left, top, right and bottom, and its score for each kind."""
        import torch

        model, vision = self._model, self._model.config.vision_config
        # Its own shape is a square. The picture's is as accurate, and has a quarter fewer patches.
        patches = (
            np.array(rgb.shape[1::-1]) * vision.image_size / max(rgb.shape) / vision.patch_size
        )
        width, height = (max(round(count), 1) * vision.patch_size for count in patches)
        grid, _ = model.image_embedder(
            self._pixels([rgb], (width, height)), interpolate_pos_encoding=True
        )
        features = grid.flatten(1, 2)
        queries = torch.from_numpy(self.meanings(kinds))[None].to(features)
        scores = _array(model.class_predictor(features, queries)[0][0].float().sigmoid())
        boxes = _array(model.box_predictor(features, grid, interpolate_pos_encoding=True)[0])
        corners = np.hstack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2])
        return corners.clip(0, 1) * np.tile(rgb.shape[1::-1], 2), scores

    def _read(self, names: Sequence[str]) -> Array:
        tokens = self._tokens([f"a photo of a {name}" for name in names], 16)
        return _array(self._model.base_model.get_text_features(**tokens).pooler_output)


class Siglip(_Network):
    def __init__(self, name: str) -> None:
        super().__init__("AutoModel", name)

    def embed(self, images: Sequence[Array]) -> Array:
        side = self._model.config.vision_config.image_size
        return _unit(
            _array(self._model.vision_model(self._pixels(images, (side, side))).pooler_output)
        )

    def _read(self, names: Sequence[str]) -> Array:
        tokens = self._tokens([f"a photo of a {name}.".lower() for name in names], 64)
        return _array(self._model.text_model(tokens.input_ids).pooler_output)


@cache
def networks(detector: str, embedder: str) -> tuple[Owl, Siglip]:
    return Owl(detector), Siglip(embedder)


def _method(image: Array, size: tuple[int, int]) -> int:
    return cv2.INTER_AREA if image.shape[1] > size[0] else cv2.INTER_CUBIC


def _array(tensor: Any) -> Array:
    return tensor.float().cpu().numpy()


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
