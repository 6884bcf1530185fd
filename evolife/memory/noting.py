"""Adding sightings to the objects that they are views of."""

import math
from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import compress

import numpy as np

from evolife.geometry import norm
from evolife.memory import things
from evolife.memory.schema import ThingRow
from evolife.memory.site import Site, nearby
from evolife.memory.things import HALF_LENGTH, SAME_OCCASION
from evolife.perception.objects import Body, Sighting
from evolife.perception.votes import MOST_VOTES, Votes

SAME_VIEWPOINT = {"metres": 0.2, "radians": math.radians(15)}
REPEATED = 0.5  # of a vote, since a detector tends to repeat its mistake from one viewpoint
RIVAL_REACH = 1.5  # metres between their middles
KEPT_SIGHTINGS = 1000
NEARBY = nearby(ThingRow)


class Noting:
    """A sighting votes once, though it comes both with its keyframe and from a planner."""

    def __init__(self) -> None:
        self._counted: deque[tuple[str, bytes]] = deque(maxlen=KEPT_SIGHTINGS)
        # Ids that were in one view, as a chair at its table is, and so are no rivals.
        self._seen_with: defaultdict[int, set[int]] = defaultdict(set)

    def note(self, site: Site, sightings: Sequence[Sighting]) -> list[ThingRow]:
        """The object that each is a view of, which may be a new one."""
        if not sightings:
            return []
        bodies = [sighting.body.moved(site.to_site) for sighting in sightings]
        centres = np.array([body.centre for body in bodies])
        middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
        known = site.near(NEARBY, middle, float(abs(centres - middle).max()) + HALF_LENGTH)
        rows = _match(known, sightings, bodies)
        fresh = [self._is_fresh(sighting) for sighting in sightings]
        others = [row for row in known if not row.missing and row not in rows]
        for number, (sighting, body) in enumerate(zip(sightings, bodies, strict=True)):
            row = rows[number]
            if row is None or fresh[number]:
                distinct = self._seen_with[row.id] if row else set()
                rivals = [other for other in others if other.id not in distinct]
                row = rows[number] = _vote(site, sighting, body, row, rivals)
                for twin in things.same_things(others, sighting.label, body):
                    others.remove(twin)  # two ends of one sofa, until this view joined them
                    if _adds_up(site, twin):
                        row.fill(twin.body.joined(row.body))
                    things.merge(site, twin, into=row)
                    self._seen_with[row.id] |= self._seen_with.pop(twin.id, set())
            row.seen_at, row.missing = site.now, False
        site.session.flush()
        seen = [row for row in rows if row]
        for row, centre in zip(seen, centres, strict=True):
            near = compress(seen, norm(centres - centre) < RIVAL_REACH)
            self._seen_with[row.id].update(other.id for other in near)
        return seen

    def _is_fresh(self, sighting: Sighting) -> bool:
        key = sighting.label, sighting.body.spot.tobytes()
        if fresh := key not in self._counted:
            self._counted.append(key)
        return fresh


def _match(
    known: Sequence[ThingRow], sightings: Sequence[Sighting], bodies: Sequence[Body]
) -> list[ThingRow | None]:
    """The best overlaps first. Two that are seen at once are two objects."""
    labels = {sighting.label for sighting in sightings}
    saved = [(row, row.body) for row in known if row.detected_as in labels]
    pairs = [
        (old.overlap(body), -row.id, number, row)
        for number, (sighting, body) in enumerate(zip(sightings, bodies, strict=True))
        for row, old in saved
        if row.detected_as == sighting.label and old.may_be(body)
    ]
    rows: list[ThingRow | None] = [None] * len(sightings)
    for *_, number, row in sorted(pairs, reverse=True, key=lambda pair: pair[:2]):
        if rows[number] is None and row not in rows:
            rows[number] = row
    return rows


def _vote(
    site: Site, sighting: Sighting, body: Body, row: ThingRow | None, others: Sequence[ThingRow]
) -> ThingRow:
    """For one object, and against those `others` that fill the same space."""
    centre = body.centre.tolist()
    near = [other for other in others if math.dist((other.x, other.y), centre) < RIVAL_REACH]
    rivals = [one for one in near if one.detected_as != sighting.label and _may_be_wrong(one)]
    rivals = [one for one in rivals if one.body.is_like(body)]
    if sighting.confidence == 1:  # a model's or a person's word for it, which may be a synonym
        weight, rivals = MOST_VOTES, []
    elif row and row.body.seen_from.near(body.seen_from, **SAME_VIEWPOINT):
        weight = REPEATED
    else:
        weight = 1.0
    if row is None:
        row = ThingRow(detected_as=sighting.label)
        row.new_since = max(site.woke_at, site.now - SAME_OCCASION)
        things.give_name(row, sighting.label)
        recent = (one.sightings for one in rivals if one.seen_at >= row.new_since)
        row.count(Votes(rivals=min(max(recent, default=0.0), MOST_VOTES / 3)))
        row.fill(body)
        site.add(row)
        site.session.flush()
    else:
        old = row.body
        row.fill(old.joined(body) if _adds_up(site, row) or old.holds(body) else body)
    row.count(row.votes.plus(Votes(weight, 0.0, sighting.confidence)))
    for rival in rivals:
        rival.count(rival.votes.plus(Votes(rivals=weight)))
    return row


def _may_be_wrong(row: ThingRow) -> bool:
    return row.detector_confidence < 1 and row.label == row.detected_as


def _adds_up(site: Site, row: ThingRow) -> bool:
    """Views from another day, or from before the map shifted, are placed too differently."""
    return not row.missing and row.seen_at >= max(site.steady_since, site.now - SAME_OCCASION)
