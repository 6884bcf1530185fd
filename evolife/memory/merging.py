"""Moving entries: into a site that has been recognised, or along with a map that has bent."""

import math

import numpy as np

from evolife.geometry import Pose
from evolife.memory import facts, things, zones
from evolife.memory.pictures import drop_showing
from evolife.memory.places import SAME_PLACE, sign_text
from evolife.memory.schema import LOCATED, EventRow, FactRow, PlaceRow, SceneRow, SiteRow, ThingRow
from evolife.memory.site import Site
from evolife.words import same_name


def shift(site: Site, correction: Pose, since: float = 0.0, until: float = math.inf) -> None:
    """Moves what was last seen in a span of time."""
    for kind in LOCATED:
        for row in site.rows(kind, kind.seen_at >= since, kind.seen_at < until):
            row.move(correction)  # type: ignore[attr-defined]


def shift_whole(site: Site, transform: Pose) -> None:
    """With its zones, which otherwise follow the walls around them and not the time."""
    shift(site, transform)
    for zone in zones.rows(site):
        zone.move(transform)


def absorb(site: Site, provisional: Site, transform: Pose) -> None:
    """Of two rows for one thing, the provisional one stays, since a planner may hold its id."""
    shift_whole(provisional, transform)
    for thing in provisional.rows(ThingRow):
        around, labels = (thing.body.centre, things.HALF_LENGTH), [thing.detected_as]
        nearby = site.near(things.OF_KINDS, *around, labels=labels)
        for twin in things.same_things(nearby, thing.detected_as, thing.body):
            things.merge(site, twin, into=thing)
        site.session.flush()
    old_places = site.rows(PlaceRow)
    for place in provisional.rows(PlaceRow):
        if old := next((row for row in old_places if _same_place(row, place)), None):
            old_places.remove(old)
            _take_over(site, old, place)
    for fact in provisional.rows(FactRow):
        for rival in facts.rivals(site, fact):
            site.session.delete(rival)
    site.session.flush()
    for kind in (*LOCATED, FactRow):
        for row in provisional.rows(kind):
            row.site_id = site.id
    for zone in zones.rows(provisional):
        zone.site_id = site.id
        if zone.private:
            site.session.flush()
            drop_showing(site, np.array(zone.outline))
    site.session.flush()
    site.session.delete(site.session.get_one(SiteRow, provisional.id))
    site.session.flush()


def _same_place(old: PlaceRow, new: PlaceRow) -> bool:
    if old.sign_pixels is None or new.sign_pixels is None:
        return old.sign_pixels == new.sign_pixels and same_name(old.label, new.label)
    return old.pose.distance_to(new.pose.xy) < SAME_PLACE and same_name(sign_text(old), new.label)


def _take_over(site: Site, old: PlaceRow, new: PlaceRow) -> None:
    for exchange in list(old.dialogue):
        old.dialogue.remove(exchange)
        new.dialogue.append(exchange)
    if old.sign_pixels:  # someone may have renamed it
        new.label, new.description, new.terms = old.label, old.description, old.terms
    for kind in (ThingRow, SceneRow, EventRow):
        for row in site.search(kind, "", None, room_id=[old.id]):
            row.room_id = new.id  # type: ignore[attr-defined]
    site.session.delete(old)
