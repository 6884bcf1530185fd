"""The open-vocabulary detector.

OWL-ViT's boxes are good and its names are not, so depth rules out the names that do not fit a
box's size, and SigLIP gives a second opinion on each box that may be what is sought.
"""

import math
import time
from collections.abc import Iterator

import cv2
import numpy as np

from evolife import extras, jpeg
from evolife.config import VisionConfig
from evolife.geometry import Array
from evolife.perception.frame import Box, Frame
from evolife.perception.fusion import Fusion, Guess, Kind
from evolife.perception.networks import networks
from evolife.perception.objects import Body, Sighting, measure_box
from evolife.perception.spotting import Detector, Embedding, Sought
from evolife.perception.vocabulary import ANY_SIZE, SIZES, is_a_thing, synonyms

LEAST_SCORE, MOST_BOXES = 0.04, 20
BELIEVED, SUSPECTED = 0.09, 0.025
SECOND_OPINION = 50.0  # about half of SigLIP's own scale, which makes the two count alike
OPINIONS = {False: 3, True: MOST_BOXES}  # a frame, by whether there is a GPU
RUNNER_UP = 0.04  # of a box's best score: with less, it is not what is sought
MOST_SOUGHT = 4
NEW_VIEWPOINT = {"metres": 1.5, "radians": math.radians(60)}
QUICK = 0.5  # seconds a frame. Any slower, and the obstacles in a moving robot's frames come late.
LEAST_COSINES = {"name": 0.07, "picture": 0.85}
FLAT = 0.06
# Its confidence in what leads the votes, in what is like another kind too, and in a poor view.
PLAIN, LIKELY, POSSIBLE = 0.82, 0.55, 0.3


class OwlDetector(Detector):
    def __init__(self, config: VisionConfig, real_time: bool) -> None:
        extras.require("vision")
        if real_time:
            extras.use_half_the_cores()
        self._owl, self._siglip = networks(config.detector, config.embedder)
        self._patience = QUICK if real_time else math.inf
        self._took = 0.0 if self._owl.on_gpu else math.inf
        self._fusion = Fusion()
        self._sought: dict[Kind, str] = {}  # with the word that was used
        self._last: tuple[Frame, list[Sighting]] | None = None
        self._embedded: tuple[Array, Embedding] | None = None
        for network in (self._owl, self._siglip):
            network.meanings(list(SIZES))  # slow, so not left to the first task

    def look_for(self, name: str, picture: bytes) -> Sought:
        name = name.strip().casefold()
        if picture:
            rgb = jpeg.decode(picture)
            name = name if is_a_thing(name) else self._subject_of(rgb)
            vector = self._siglip.embed([rgb])[0]
        else:
            vector = self._siglip.meanings([synonyms(name)])[0]
        if is_a_thing(name):
            if self._sought.pop(kind := synonyms(name), None) != name:
                self._last = None
            self._sought = dict([*self._sought.items(), (kind, name)][-MOST_SOUGHT:])
        least = LEAST_COSINES["picture" if picture else "name"]
        return Sought(name, Embedding(self._siglip.name, vector.tolist(), least))

    def embed(self, rgb: Array) -> Embedding:
        if self._embedded is None or not np.array_equal(self._embedded[0], rgb):
            self._embedded = (
                rgb,
                Embedding(self._siglip.name, self._siglip.embed([rgb])[0].tolist()),
            )
        return self._embedded[1]

    def spot(self, frame: Frame, passing: bool) -> list[Sighting] | None:
        sought = frozenset(self._sought)
        seen = self._fusion.has_view(frame.pose, **NEW_VIEWPOINT, kinds=sought)
        if passing and (seen or self._took > self._patience):
            return None
        if self._last and self._last[0].same_as(frame):
            return self._last[1]
        began, guesses = time.monotonic(), self._guesses(frame)
        self._fusion.add(frame, guesses, sought)
        self._last, self._took = (frame, self._sightings(guesses)), time.monotonic() - began
        return self._last[1]

    def retracts(self, label: str, body: Body) -> bool:
        tally = self._fusion.tally(synonyms(label), body)
        return tally.best > BELIEVED and not (tally.leads and tally.belief > 0.7 * BELIEVED)

    def _sightings(self, guesses: list[Guess]) -> list[Sighting]:
        """The largest box first, since the others of its name that touch it are its parts."""
        found: list[Sighting] = []
        for guess in sorted(guesses, key=lambda one: -one.box.area):
            for name, confidence in self._names(guess):
                if not any(s.label == name and s.body.touches(guess.body) for s in found):
                    found.append(Sighting(name, "", guess.box, guess.body, confidence))
        return found

    def _names(self, guess: Guess) -> Iterator[tuple[str, float]]:
        best = max(guess.scores, key=guess.scores.__getitem__)
        for kind in dict.fromkeys([best, *self._sought]):
            if guess.scores[kind] < SUSPECTED:
                continue
            tally, name = self._fusion.tally(kind, guess.body), self._sought.get(kind, kind[0])
            believed = tally.belief >= BELIEVED
            if believed and tally.leads and guess.scores[kind] > guess.scores[best] / 2:
                yield name, PLAIN
            elif kind in self._sought and tally.belief >= SUSPECTED:
                yield name, LIKELY if believed else POSSIBLE

    def _guesses(self, frame: Frame) -> list[Guess]:
        kinds = list(dict.fromkeys([*SIZES, *self._sought]))
        found, rows = [], []
        for box, scores in self._boxes(frame.rgb, kinds):
            if (body := measure_box(frame, box)) and body.top > FLAT:
                scores = scores * _fits(frame, box, body, kinds)
                if scores.max() >= LEAST_SCORE / 2:
                    found.append((box, body))
                    rows.append(scores)
        if not rows:
            return []
        table = np.array(rows)
        sought = np.array([kind in self._sought for kind in kinds])
        wanted = table[:, sought].max(axis=1, initial=0)
        doubtful = (wanted > RUNNER_UP * table.max(axis=1)) | self._owl.on_gpu
        chosen = [n for n in np.argsort(-wanted) if doubtful[n]][: OPINIONS[self._owl.on_gpu]]
        table = self._reconsidered(table, {n: _crop(frame.rgb, found[n][0]) for n in chosen}, kinds)
        unchecked = np.ix_(~np.isin(range(len(table)), chosen), sought)
        table[unchecked] = 0  # OWL-ViT's word is not enough
        return [
            Guess(box, body, dict(zip(kinds, scores.tolist(), strict=True)))
            for (box, body), scores in zip(found, table, strict=True)
        ]

    def _boxes(self, rgb: Array, kinds: list[Kind]) -> Iterator[tuple[Box, Array]]:
        corners, scores = self._owl.propose(rgb, kinds)
        spans = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])
        kept = cv2.dnn.NMSBoxes(spans.tolist(), scores.max(axis=1).tolist(), LEAST_SCORE, 0.5)
        for n in kept[:MOST_BOXES]:
            if spans[n, 2:].min() >= 4:
                yield Box(*map(round, corners[n].tolist())), scores[n]

    def _reconsidered(self, table: Array, crops: dict[int, Array], kinds: list[Kind]) -> Array:
        """Shares each box's best score out among the kinds."""
        odds = table.copy()
        if crops:
            cosines = self._siglip.embed(list(crops.values())) @ self._siglip.meanings(kinds).T
            odds[list(crops)] *= np.exp(SECOND_OPINION * cosines)
        return odds / odds.sum(axis=1, keepdims=True) * table.max(axis=1, keepdims=True)

    def _subject_of(self, rgb: Array) -> str:
        """The surest of the things that are large and near the middle."""
        kinds, size = list(SIZES), np.array(rgb.shape[1::-1])

        def prominence(box: Box) -> float:
            low, high = np.array([(box.left, box.top), (box.right, box.bottom)]) / size
            return float((high - low).prod() ** 0.25 * np.exp(-2 * ((low + high - 1) ** 2).sum()))

        found = sorted(self._boxes(rgb, kinds), key=lambda f: -prominence(f[0]) * f[1].max())[:4]
        if not found:
            return ""
        crops = {n: _crop(rgb, box) for n, (box, _) in enumerate(found)}
        table = self._reconsidered(np.array([scores for _, scores in found]), crops, kinds)
        table *= np.array([[prominence(box)] for box, _ in found])
        return kinds[table.max(axis=0).argmax()][0]


def _fits(frame: Frame, box: Box, body: Body, kinds: list[Kind]) -> Array:
    """1 for each kind that comes in the size of this box, and towards 0 for the others."""
    height, width = frame.depth.shape
    across, down = box.right - box.left, box.bottom - box.top
    size = max(across, down) * float(frame.project(body.spot)[1]) / frame.lens.fx
    least, most = np.array([SIZES.get(kind, ANY_SIZE) for kind in kinds]).T
    cut = min(box.left, box.top, width - box.right, height - box.bottom) < 0.01 * width
    excess = np.maximum(size / most, least / size / (2 if cut else 1))
    return np.maximum(excess, 1) ** -4


def _crop(rgb: Array, box: Box) -> Array:
    """With a margin, and not much longer than it is wide."""
    low, high = np.array([(box.left, box.top), (box.right, box.bottom)])
    half = np.maximum(0.6 * (high - low), max(0.36 * (high - low).max(), 12))
    (left, top), (right, bottom) = ((low + high) / 2 + [-half, half]).clip(0).astype(int)
    return rgb[top:bottom, left:right]
