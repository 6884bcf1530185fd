"""Finding scenes by what their pictures show."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import select

from evolife.memory.schema import EmbeddingRow, SceneRow
from evolife.memory.site import Site
from evolife.perception.spotting import Embedding

MOST_COMPARED = 5000  # the newest, so that the time does not grow with the robot's life
MOST_FOUND = 3


def keep(site: Site, scene: SceneRow, embedding: Embedding) -> None:
    if embedding.values:
        values = np.array(embedding.values, "<f2").tobytes()
        site.session.add(EmbeddingRow(id=scene.id, model=embedding.model, vector=values))


def like(site: Site, query: Embedding, since: float, rooms: Sequence[int]) -> dict[int, float]:
    """The ids of the scenes that match, best first, with their cosines."""
    if not query.values:
        return {}
    stored = (
        select(EmbeddingRow.id, EmbeddingRow.vector)
        .join(SceneRow)
        .where(SceneRow.site_id == site.id, SceneRow.seen_at >= since)
        .where(EmbeddingRow.model == query.model, *[SceneRow.room_id.in_(rooms)] * bool(rooms))
    )
    rows = site.session.execute(stored.order_by(SceneRow.seen_at.desc()).limit(MOST_COMPARED))
    wanted = np.array(query.values, np.float32)
    fitting = [(key, values) for key, values in rows if len(values) == 2 * len(wanted)]
    table = np.frombuffer(b"".join(values for _, values in fitting), "<f2")
    cosines = table.reshape(-1, len(wanted)).astype(np.float32) @ wanted
    best = np.argsort(-cosines)[:MOST_FOUND]
    return {fitting[n][0]: float(cosines[n]) for n in best if cosines[n] >= query.least}
