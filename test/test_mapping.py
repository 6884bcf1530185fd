import math
from contextlib import closing

import numpy as np
import pytest
from worlds import flat, world_of

from evolife.geometry import Pose, densify, length, wrap
from evolife.mapping.costmap import Costmap
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from evolife.mapping.matching import Evidence, Matcher, locate
from evolife.mapping.scan import Scan
from evolife.sim.simulator import Simulator

TWIN_ROOMS = """
start: {at: [2, 2]}
rooms: [{name: A, box: [0, 0, 9, 6]}, {name: B, box: [9, 0, 18, 6]}]
objects:
  - {kind: desk, at: [7, 1], size: [1.5, 1, 1]}
  - {kind: desk, at: [16, 1], size: [1.5, 1, 1]}
"""
ROW_OF_ROOMS = """
start: {at: [1, 1]}
rooms:
  - {name: Hall, box: [0, 0, 20, 5.6]}
  - {name: A, box: [0, 0, 4, 4], doors: [{at: [1, 4]}, {at: [4, 2], width: 1.2, shut: SHUT}]}
  - {name: B, box: [4, 0, 8, 4], doors: [{at: [5, 4]}, {at: [8, 2], width: 1.2, shut: SHUT}]}
  - {name: C, box: [8, 0, 12, 4], doors: [{at: [9, 4]}]}
  - {name: D, box: [12, 0, 16, 4], doors: [{at: [13, 4]}]}
objects:
  - {kind: desk, at: [6.5, 0.5], size: [2, 0.6, 1]}
  - {kind: desk, at: [14.5, 0.5], size: [2, 0.6, 1]}
"""


def scan_at(world, x, y, degrees=0):
    """In a frame that starts there, as on a new day."""
    world.start.at, world.start.heading = (x, y), degrees
    with closing(Simulator(world)) as simulator:
        return simulator.scan(), simulator.map().moved(world.start.pose)


def map_from(world, *spots):
    grids = [scan_at(world, *spot)[1] for spot in spots]
    whole = Grid.around(np.vstack([one.corners for one in grids]))
    for one in grids:
        np.copyto(whole.cells, cells := one.onto(whole), where=cells != UNKNOWN)
    return Matcher(whole.trimmed())


@pytest.fixture(scope="module")
def flat_map():
    return map_from(flat(), (2, 2), (3.6, 5.8), (7.8, 5.8), (11, 5.8), (11.3, 2), (8, 3))


def test_a_moved_grid_keeps_each_cell_over_its_point():
    grid = Grid.around(np.array([[0, 0], [4.0, 3.0]]))
    grid.cells[grid.span(np.array([3.0, 1.0]), 0.1)] = OCCUPIED
    shift = Pose(5, -2, 1.0)
    layout = Grid.around(grid.moved(shift).corners)
    rows, columns = np.nonzero(grid.moved(shift).onto(layout) == OCCUPIED)
    assert layout.centres(rows, columns).mean(axis=0) == pytest.approx(
        shift.apply([3, 1]), abs=0.05
    )


def test_a_path_is_short_and_keeps_clear():
    grid = Grid.around(np.array([[0, 0], [10.0, 6.0]]))
    grid.cells[:] = FREE
    grid.cells[:80, 100] = OCCUPIED  # a wall from (5, 0) to (5, 4)
    start, end = np.array([1.0, 1.0]), np.array([9.0, 1.0])
    costmap, clearance = Costmap.inflate(grid, 0.18, start)
    goal = np.zeros(grid.cells.shape, bool)
    goal[grid.index(end)] = True
    path = costmap.cheapest(start, goal)
    assert 10 < length(path) < 10.6
    assert clearance[grid.index(densify(path, 0.02))].min() > 0.25


@pytest.mark.parametrize("spot", [(6, 6, 140), (11.5, 4, -70), (9, 5.5, 10)])
def test_a_scan_is_located_in_the_right_map(flat_map, spot):
    maps = {1: map_from(world_of(TWIN_ROOMS), (2, 2), (11, 2)), 2: flat_map}
    key, fit = locate(Evidence([scan_at(flat(), *spot)[0]]), maps)
    assert key == 2
    assert fit.transform.distance_to(np.array(spot[:2])) < 0.08
    assert abs(wrap(fit.transform.yaw - math.radians(spot[2]))) < math.radians(1)


def test_another_building_is_refused(flat_map):
    assert locate(Evidence([scan_at(world_of(TWIN_ROOMS), 4, 3)[0]]), {1: flat_map}) is None


def test_a_room_with_a_twin_is_refused():
    world = world_of(TWIN_ROOMS)
    evidence = Evidence([scan_at(world, 3, 3, 40)[0]])
    assert locate(evidence, {1: map_from(world, (2, 2), (8, 4), (11, 2), (17, 4))}) is None


def test_a_room_with_its_side_doors_shut_is_not_taken_for_one_that_has_none():
    def row(shut):
        return world_of(ROW_OF_ROOMS.replace("SHUT", str(shut)))

    saved = map_from(row(False), *((x, y) for x in (1, 5, 9, 13) for y in (2.2, 4.8)))
    assert locate(Evidence([scan_at(row(True), 5.5, 2.2)[0]]), {1: saved}) is None
    assert locate(Evidence([scan_at(row(False), 5.5, 2.2)[0]]), {1: saved})


def test_a_floor_that_was_saved_twice_is_still_recognised(flat_map):
    part = map_from(flat(), (7.8, 5.8), (9, 5.5), (11, 5.8))
    evidence = Evidence([scan_at(flat(), 9, 5.5, 10)[0]])
    assert locate(evidence, {1: Matcher(part.grid, distinct=False), 2: flat_map})[0] == 2
    assert locate(evidence, {1: Matcher(part.grid), 2: flat_map}) is None  # a floor like it


@pytest.mark.parametrize("x", [3, 12])
def test_being_told_the_room_settles_which_twin_it_is(x):
    world = world_of(TWIN_ROOMS)
    matcher = map_from(world, (2, 2), (8, 4), (11, 2), (17, 4))
    room = np.zeros(matcher.grid.cells.shape, bool)
    room[matcher.grid.span(np.array([x, 3.0]), 2.5)] = True
    evidence = Evidence([scan_at(world, 3, 3, 40)[0]])
    _, fit = locate(evidence, {1: matcher}, {1: room})
    assert fit.transform.distance_to(np.array([x, 3])) < 0.08
    assert locate(evidence, {1: matcher}, {1: np.zeros_like(room)}) is None


def test_a_bare_corridor_is_refused():
    world = world_of("{start: {at: [2, 1]}, rooms: [{name: A, box: [0, 0, 90, 2]}]}")
    assert locate(Evidence([scan_at(world, 45, 1)[0]]), {1: map_from(world, (45, 1))}) is None


def test_a_bare_corner_is_not_taken_for_the_only_one_that_was_saved():
    world = world_of("{start: {at: [2, 2]}, rooms: [{name: A, box: [0, 0, 60, 60]}]}")
    assert locate(Evidence([scan_at(world, 56, 56)[0]]), {1: map_from(world, (4, 4))}) is None


def test_plain_walls_are_refused_even_where_their_mirror_image_does_not_fit():
    world = world_of("{start: {at: [2, 2]}, rooms: [{name: A, box: [0, 0, 60, 60]}]}")
    scan = scan_at(world, 51, 58)[0]
    grid = Grid.around(scan.ends, 1.0)
    scan.draw(grid)
    assert locate(Evidence([scan]), {1: Matcher(grid)}) is None


def test_a_passer_by_is_no_evidence():
    scan = scan_at(flat(), 9, 5.5)[0]
    ends = scan.ends.copy()
    ends[:20] /= 2
    passed = Evidence([scan, Scan(scan.origin, ends, scan.hit), scan])
    assert np.array_equal(passed.points, Evidence([scan]).points)


@pytest.mark.parametrize("resolution", [0.02, 0.1])
def test_a_map_may_have_any_resolution_and_origin(flat_map, resolution):
    far = Pose(5e5, 4e6, 2.2)
    layout = Grid.around(flat_map.grid.corners, resolution=resolution)
    layout.cells[:] = flat_map.grid.onto(layout)
    walls = flat_map.grid.centres(*np.nonzero(flat_map.grid.cells == OCCUPIED))
    layout.cells[layout.index(walls)] = OCCUPIED
    _, fit = locate(Evidence([scan_at(flat(), 9, 5.5, 10)[0]]), {1: Matcher(layout.moved(far))})
    assert fit.transform.distance_to(far.apply([9, 5.5])) < 0.1


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_maps_that_make_no_sense_match_nothing(flat_map):
    cells, evidence = flat_map.grid.cells, Evidence([scan_at(flat(), 9, 5.5, 10)[0]])
    grids = [Grid(np.full_like(cells, kind)) for kind in (FREE, OCCUPIED, UNKNOWN)]
    grids += [Grid(cells, resolution) for resolution in (1e-9, 0.002, 0.9, 1e9)]
    grids += [Grid(cells[:1, :1]), Grid(cells[40:41], 0.3)]
    for grid in grids:
        assert locate(evidence, {1: Matcher(grid)}) is None
        assert not Matcher(grid).judge(evidence, Matcher(grid).refine(evidence, Pose())).certain
