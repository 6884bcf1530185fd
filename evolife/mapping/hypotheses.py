"""Every pose in a saved map that some scans leave open. `matching.locate` looks for the one."""

from collections.abc import Sequence
from dataclasses import astuple, replace

import numpy as np
from scipy.spatial import KDTree

from evolife.geometry import Array, Pose
from evolife.mapping.evidence import Evidence
from evolife.mapping.fit import NOISE, Fit
from evolife.mapping.grid import UNKNOWN
from evolife.mapping.matching import Matcher
from evolife.mapping.scan import Scan

# Shares of a scan. They are looser than for a match: it is the true pose that must not be lost.
LEAST_AGREEMENT, MOST_CONFLICT = 0.4, 0.3
SMEAR = 0.15  # metres that a wall moves in a map, when seen from 3 m with 3 degrees of error
SAMPLE = 150  # points of a scan
EARLIER_SCANS = 5
NEW_POINT, NEW_VIEW = 0.5, 0.2  # metres from all known points, and the share of such in a scan


def hypotheses(matcher: Matcher, scans: Sequence[Scan], closely: Array | None) -> list[Fit]:
    """Those that the last scan allows and the earlier ones do not rule out, with their mean fit.

    Where the mask `closely` holds, the list is dense, as all along a bare corridor. Each scan is
    fitted by itself, since their poses wobble against each other.
    """
    latest, *earlier = _distinct_views(scans)
    allowed = _allowed(matcher, latest, None)
    if allowed and closely is not None:  # where not even the peaks fit, nothing between them does
        allowed += _allowed(matcher, latest, closely)
    tracks = [[fit] for fit in allowed]
    for scan in earlier:
        if tracks:
            poses = matcher.refine_all(_sample(scan), [track[-1].transform for track in tracks])
            for track, fit in zip(tracks, _judged(matcher, scan, poses), strict=True):
                track.append(fit)
            tracks = [track for track in tracks if _holds(track)]
    return [_mean(track) for track in tracks]


def still_fits(fit: Fit, best: Fit) -> bool:
    """It rivals the best, or lags only because the saved map lacks some of what was seen."""
    return fit.rivals(best) or fit.conflict <= best.conflict + NOISE


def shows_more(scan: Scan, known: Scan) -> bool:
    gaps, _ = KDTree(known.points).query(scan.points)
    return bool((gaps > NEW_POINT).mean() > NEW_VIEW)


def _allowed(matcher: Matcher, scan: Scan, closely: Array | None) -> list[Fit]:
    guesses = matcher.guesses(_sample(scan), closely)
    on_map = [pose for pose in guesses if matcher.grid.at(pose.apply(scan.origin)) != UNKNOWN]
    fits = _judged(matcher, scan, on_map)
    return [fit for fit in fits if fit.agreement >= LEAST_AGREEMENT and _holds([fit])]


def _distinct_views(scans: Sequence[Scan]) -> list[Scan]:
    """The latest first."""
    views = [scans[-1]]
    for scan in reversed(scans):
        if len(views) <= EARLIER_SCANS and shows_more(scan, views[-1]):
            views.append(scan)
    return views


def _sample(scan: Scan) -> Evidence:
    return Evidence([scan]).sample(SAMPLE)


def _judged(matcher: Matcher, scan: Scan, poses: Sequence[Pose]) -> list[Fit]:
    whole = Evidence([scan])
    sample = whole.sample(SAMPLE)
    fits = (matcher.judge(sample, pose, SMEAR) for pose in poses)
    return [replace(fit, wall=fit.wall * len(whole.points) / len(sample.points)) for fit in fits]


def _holds(track: Sequence[Fit]) -> bool:
    return sum(fit.conflict for fit in track) <= MOST_CONFLICT * len(track)


def _mean(track: Sequence[Fit]) -> Fit:
    return Fit(track[0].transform, *np.mean([astuple(fit)[1:] for fit in track], axis=0).tolist())
