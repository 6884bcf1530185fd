"""The scene store: chosen views, each with a caption and the objects that it shows."""

import math
from collections.abc import Sequence

from evolife.geometry import Pose, wrap
from evolife.memory import likeness
from evolife.memory.records import Scene
from evolife.memory.schema import EmbeddingRow, SceneRow, SnapshotRow, ThingRow
from evolife.memory.site import DAY, Site, nearby
from evolife.memory.terms import terms
from evolife.perception.service import Keyframe

SAME_SPOT, SAME_WAY = 1.5, math.radians(60)
FRESH_FOR = DAY / 2
HALF_LIFE_DAYS = 5
MOST_NAMED = 6
NEARBY = nearby(SceneRow)


def as_scene(site: Site, row: SceneRow, cosine: float = 0.0) -> Scene:
    seen = (site.to_map @ row.pose, row.seen_at, site.certainty(row.seen_at, HALF_LIFE_DAYS))
    return Scene(row.id, row.caption, row.objects, *seen, site.in_room(row.room_id), cosine)


def showing(site: Site, thing: ThingRow) -> list[SceneRow]:
    """Of the latest day on which it was seen, the nearest first."""
    rows = site.search(SceneRow, thing.detected_as, 200, since=thing.seen_at - DAY)
    rows = [row for row in rows if thing.id in (row.thing_ids or [])]
    return sorted(rows, key=lambda row: abs(math.hypot(row.x - thing.x, row.y - thing.y) - 1.5))


def picture_of(site: Site, rows: Sequence[SceneRow]) -> bytes:
    snapshots = (site.session.get(SnapshotRow, row.id) for row in rows)
    return next((snapshot.jpeg for snapshot in snapshots if snapshot), b"")


def consider(
    site: Site, keyframe: Keyframe, things: Sequence[ThingRow], signs: Sequence[str]
) -> bool:
    """Keeps a view unless fresh ones like it show all of its objects. True if it was kept.

    It replaces older views like it that show nothing more, so the store grows only with change.
    """
    pose, picture = keyframe.frame.pose, keyframe.picture
    here, shown = site.to_site @ pose, {thing.id for thing in things}
    alike = [
        row
        for row in site.near(NEARBY, here.xy, SAME_SPOT)
        if abs(wrap(row.yaw - here.yaw)) < SAME_WAY and row.thing_ids is not None
    ]
    fresh = [row for row in alike if row.seen_at > site.now - FRESH_FOR]
    if keyframe.embedding.values:
        fresh = [row for row in fresh if site.session.get(EmbeddingRow, row.id)]
    if fresh and shown <= {key for row in fresh for key in row.thing_ids or []}:
        return False
    for row in alike:
        if shown.issuperset(row.thing_ids or []):
            site.session.delete(row)
    objects = list(dict.fromkeys(thing.label for thing in things))
    named = [*(f"the sign of {text}" for text in signs), *objects][:MOST_NAMED]
    caption = f"A view of {', '.join(named)}." if named else "A view with no known object."
    row = keep(site, caption, objects, pose, picture, signs)
    row.thing_ids = sorted(shown)
    likeness.keep(site, row, keyframe.embedding)
    return True


def keep(
    site: Site,
    caption: str,
    objects: Sequence[str],
    pose: Pose,
    picture: bytes,
    signs: Sequence[str] | None = None,
) -> SceneRow:
    """A caption that we made from `signs` and `objects` adds nothing to search by."""
    indexed = terms(objects, caption) if signs is None else terms([*objects, *signs])
    row = site.add(SceneRow(caption=caption, objects=list(objects), thing_ids=None, terms=indexed))
    row.put(site.to_site @ pose)
    site.session.flush()
    if picture:
        site.session.add(SnapshotRow(id=row.id, jpeg=picture))
    return row
