"""Places: spots with a name, given by a person, a planner or a door sign."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import lazyload

from evolife.geometry import Pose
from evolife.memory.records import START, Exchange, Place
from evolife.memory.schema import ExchangeRow, PlaceRow, ThingRow, ViewRow
from evolife.memory.site import Site, nearby
from evolife.memory.terms import terms
from evolife.perception.objects import Sighting
from evolife.words import same_name

SAME_PLACE = 1.5
EARSHOT = 3.0
INTO_ROOM = 0.9  # a door sign names the spot this far behind it
SHORTEST_SIGN = 0.15  # a shorter piece does not show which way its wall runs
KEPT_VIEWS, KEPT_EXCHANGES = 4, 20
HALF_LIFE_DAYS = 3650
RENAMED = "Its door sign reads: "
# Leaves out those that name an object which has gone missing.
USABLE = ~select(ThingRow.id).where(ThingRow.missing, ThingRow.id == PlaceRow.thing_id).exists()
NAMED = nearby(PlaceRow, PlaceRow.label != START)
SIGNED = nearby(PlaceRow, PlaceRow.sign_pixels > 0).options(lazyload(PlaceRow.dialogue))


def as_place(site: Site, row: PlaceRow) -> Place:
    return Place(
        row.id,
        row.label,
        row.description,
        site.to_map @ row.pose,
        row.seen_at,
        row.thing_id or 0,
        [Exchange(said.question, said.answer) for said in row.dialogue],
        site.certainty(row.seen_at, HALF_LIFE_DAYS),
    )


def named(site: Site, name: str) -> list[PlaceRow]:
    return [row for row in site.search(PlaceRow, name, None) if same_name(row.label, name)]


def remember(
    site: Site,
    label: str,
    description: str,
    pose: Pose,
    views: Sequence[bytes],
    dialogue: Sequence[Exchange],
    thing_id: int,
) -> PlaceRow:
    """A name that was given before moves to the new spot. Its dialogue stays with it."""
    thing = site.row(ThingRow, thing_id).id if thing_id else None
    given = [row for row in named(site, label) if row.sign_pixels is None]
    row = given[0] if given else site.add(PlaceRow(views=[], dialogue=[]))
    row.thing_id = thing
    rename(row, label, description)
    _revisit(site, row, pose, views)
    for exchange in dialogue:
        _attach(site, row, exchange)
    site.session.flush()
    return row


def rename(row: PlaceRow, label: str, description: str) -> None:
    row.label, row.description, row.terms = label, description, terms([label], description)


def pose_named_by(sign: Sighting) -> Pose | None:
    if not sign.text.strip() or (face := sign.body.face)[1] < SHORTEST_SIGN:
        return None
    return face[0] @ Pose(INTO_ROOM)


def read_sign(site: Site, sign: Sighting, view: bytes) -> bool:
    """Saves the place that a sign names, from the best view of it. True if it is new."""
    if not (pose := pose_named_by(sign)):
        return False
    pixels = sign.box.area
    read = site.near(SIGNED, (site.to_site @ pose).xy, SAME_PLACE)
    row = next((r for r in read if same_name(sign_text(r), sign.text)), None)
    if new := row is None:
        row = site.add(PlaceRow(views=[], dialogue=[], sign_pixels=0))
        rename(row, sign.text, "Named by its door sign.")
    assert row is not None
    if pixels > (row.sign_pixels or 0):
        row.sign_pixels = pixels
        _revisit(site, row, pose, [view] if view else [])
    row.seen_at = site.now
    return new


def sign_text(row: PlaceRow) -> str:
    """What its sign reads, which a renamed place keeps so that it is not saved again."""
    return row.description.partition(RENAMED)[2] or row.label


def give_name(row: PlaceRow, label: str) -> None:
    rename(row, label, RENAMED + sign_text(row) if row.sign_pixels else row.description)


def bind(site: Site, exchange: Exchange, pose: Pose) -> None:
    """Binds an exchange to the nearest place, if it was held within earshot of one."""
    here = site.to_site @ pose
    rows = site.near(NAMED, here.xy, EARSHOT)
    if rows:
        _attach(site, min(rows, key=lambda row: here.distance_to(row.pose.xy)), exchange)


def visit(site: Site, pose: Pose) -> None:
    """A place that the robot has come to again is as fresh as one that was just named."""
    for row in site.near(NAMED, (site.to_site @ pose).xy, SAME_PLACE / 2):
        row.seen_at = site.now


def _revisit(site: Site, row: PlaceRow, pose: Pose, views: Sequence[bytes]) -> None:
    row.put(site.to_site @ pose)
    row.seen_at = site.now
    if views:
        for old in row.views:
            site.session.delete(old)
        row.views.extend(ViewRow(jpeg=view, taken_at=site.now) for view in views[-KEPT_VIEWS:])
        site.session.flush()
        site.session.expire(row, ["views"])


def _attach(site: Site, row: PlaceRow, exchange: Exchange) -> None:
    if exchange not in [Exchange(said.question, said.answer) for said in row.dialogue]:
        question, answer = exchange.question, exchange.answer
        row.dialogue.append(ExchangeRow(question=question, answer=answer, said_at=site.now))
        site.session.flush()
        for old in row.dialogue[:-KEPT_EXCHANGES]:  # the events keep them all
            site.session.delete(old)
        site.session.flush()
        site.session.expire(row, ["dialogue"])
