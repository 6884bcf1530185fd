"""What turns a frame into sightings of objects."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import cv2
import numpy as np

from evolife.config import Config
from evolife.perception.frame import Box, Detection, Frame
from evolife.perception.objects import Body, Sighting, measure


@dataclass(frozen=True)
class Embedding:
    """What a picture shows, or a name means. Only those of one model compare."""

    model: str = ""
    values: list[float] = field(default_factory=list)
    least: float = 0.0  # of a query: the cosine from which a picture matches it


@dataclass(frozen=True)
class Sought:
    name: str = ""  # of what a picture shows
    embedding: Embedding = Embedding()


class Detector(Protocol):
    """The default methods are those of a robot that has none."""

    names_things: bool = True  # so its silence counts against a thing in plain view

    def spot(self, frame: Frame, passing: bool) -> list[Sighting] | None:
        """None if it leaves out this frame, which it may for one that is taken in `passing`."""
        return []

    def look_for(self, name: str, picture: bytes) -> Sought:
        return Sought()

    def embed(self, rgb: np.ndarray) -> Embedding:
        return Embedding()

    def retracts(self, label: str, body: Body) -> bool:
        """Whether better views have since spoken against what it reported."""
        return False


class NoDetector(Detector):
    names_things = False


class MaskDetector(Detector):
    def __init__(self, masks: Callable[[Frame], list[Detection]]) -> None:
        self._masks = masks

    def spot(self, frame: Frame, passing: bool) -> list[Sighting]:
        sightings = []
        for detection in self._masks(frame):
            if body := measure(frame, detection.mask):
                left, top, width, height = cv2.boundingRect(detection.mask.view(np.uint8))
                box = Box(left, top, left + width, top + height)
                sightings.append(
                    Sighting(detection.label, detection.text, box, body, detection.confidence)
                )
        return sightings


def detector_for(
    config: Config, labels: Callable[[Frame], list[Detection]], real_time: bool = False
) -> Detector:
    if config.detector == "owl":
        from evolife.perception.owl import OwlDetector

        return OwlDetector(config.vision, real_time)
    return MaskDetector(labels) if config.detector == "labels" else NoDetector()
