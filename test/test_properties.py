"""What must hold for any input. The examples are the same in every run."""

import math
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.transform import Rotation
from worlds import flat
from writer import service

from evolife.agent.tools import TOOLS
from evolife.errors import Failure
from evolife.geometry import Pose, densify, length
from evolife.mapping.costmap import Costmap
from evolife.mapping.grid import FREE, OCCUPIED, UNKNOWN, Grid
from evolife.mapping.paths import quickly
from evolife.mapping.ros_map import read_map, write_map
from evolife.memory.archive import Archive
from evolife.memory.records import Exchange, Fact, Query
from evolife.memory.sites import read_sites
from evolife.perception.frame import Frame, Lens
from evolife.words import words

seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
metres = st.floats(-500, 500)
poses = st.builds(Pose, metres, metres, st.floats(-math.pi, math.pi))
points = arrays(float, st.tuples(st.integers(1, 5), st.just(2)), elements=metres)
sides = st.tuples(st.integers(1, 20), st.integers(1, 20))
cells = arrays(np.int8, sides, elements=st.sampled_from([UNKNOWN, FREE, OCCUPIED]))
grids = st.builds(Grid, cells, st.sampled_from([0.02, 0.05, 0.1, 0.5]), poses)
texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=30)
names = texts.filter(words)


def close(expected):
    return pytest.approx(expected, abs=1e-6)


@seeded
@given(poses, poses, points)
def test_poses_compose_and_invert_as_their_matrices_do(one, other, spots):
    assert (one @ other).matrix == close(one.matrix @ other.matrix)
    assert one.inverse().matrix == close(np.linalg.inv(one.matrix))
    assert one.apply(spots) == close(spots @ one.matrix[:2, :2].T + one.xy)
    assert Pose.of(one.matrix).matrix == close(one.matrix)


@seeded
@given(grids, poses)
def test_each_cell_stays_under_its_point_wherever_its_grid_is_moved(grid, transform):
    rows, columns = np.indices(grid.cells.shape).reshape(2, -1)
    centres = grid.centres(rows, columns)
    assert centres == close(grid.origin.apply((np.c_[columns, rows] + 0.5) * grid.resolution))
    assert np.array_equal(grid.index(centres), (rows, columns))
    assert np.array_equal(grid.moved(transform).at(transform.apply(centres)), grid.cells.ravel())
    assert np.array_equal(grid.onto(grid), grid.cells)
    assert not grid.contains(
        grid.centres(np.array([-1, 0]), np.array([0, grid.cells.shape[1]]))
    ).any()


@seeded
@given(poses, st.tuples(*[st.floats(-3, 3)] * 3), st.floats(50, 900), st.floats(0.2, 4.9))
def test_a_pixel_goes_to_the_map_and_comes_back(pose, angles, focal, depth):
    camera = pose.matrix
    camera[:3, :3] = Rotation.from_euler("xyz", angles).as_matrix()
    lens, size = Lens(focal, 1.1 * focal, 3.2, 2.9), (6, 8)
    frame = Frame(0, np.zeros((*size, 3), np.uint8), np.full(size, depth), lens, camera, pose)
    cloud = np.column_stack(frame.cloud)
    assert cloud == close(frame.points(np.ones(size, bool)))
    pixels, ranges = frame.project(cloud)
    assert pixels == close(np.indices(size)[::-1].reshape(2, -1).T) and ranges == close(depth)


@settings(seeded, max_examples=25)
@given(st.integers(0, 10**6))
def test_a_quick_path_exists_when_any_does_and_is_nearly_as_cheap(seed):
    rng, grid = np.random.default_rng(seed), Grid(np.full((221, 250), FREE, np.int8))
    for row, column, reach in rng.integers(0, (221, 250, 60), (rng.integers(5, 60), 3)):
        across = rng.random() < 0.5
        grid.cells[row : row + 1 + reach * (not across), column : column + 1 + reach * across] = 100
    costmap, _ = Costmap.inflate(grid, 0.18, grid.origin.xy)
    first, last = rng.choice(np.argwhere(costmap.cost < 2), 2)
    end = np.zeros(grid.cells.shape, bool)
    end[tuple(last)] = True
    start = grid.centres(*first)
    quick, best = quickly(costmap, start, end), costmap.cheapest(start, end)
    assert (quick is None) == (best is None)
    if best is not None:
        assert quick[[0, -1]] == close(best[[0, -1]])
        assert length(quick) < 1.1 * length(best) + 1.5
        assert (grid.at(densify(quick, 0.02)) == FREE).all()


@settings(seeded, max_examples=40)
@given(cells, st.sampled_from([0.02, 0.05, 0.1]), metres, metres)
def test_a_map_survives_its_files(values, resolution, x, y):
    with tempfile.TemporaryDirectory() as folder:
        write_map(Grid(values, resolution, Pose(x, y)), path := Path(folder, "map.yaml"))
        read = read_map(path)
    assert np.array_equal(read.cells, values) and read.resolution == resolution
    assert read.origin.xy == close([x, y])


@settings(seeded, max_examples=15)
@given(grids)
def test_a_map_survives_the_memory_file(grid):
    with tempfile.TemporaryDirectory() as folder:
        with Archive(path := Path(folder, "memory.db"), "edit", create=True) as archive:
            archive.add_site("Lab", grid)
        [site] = read_sites(path)
    assert np.array_equal(site.grid.cells, grid.cells)
    assert (site.grid.resolution, site.grid.origin) == (grid.resolution, grid.origin)


@settings(seeded, max_examples=25)
@given(names, texts, poses, st.binary(min_size=1, max_size=50), texts)
def test_a_place_survives_a_restart_and_is_found_by_its_name(label, about, pose, view, answer):
    with tempfile.TemporaryDirectory() as folder:
        with closing(service(path := Path(folder, "memory.db"))) as memory:
            saved = memory.remember(label, about, pose, [view], [Exchange("Here?", answer)], 0)
            assert memory.picture(f"P{saved.id}") == view
            memory.tell(Fact("mug", "colour", label), False, pose)
            assert [fact.value for fact in memory.recall(Query("mug")).facts] == [saved.label]
            found = memory.recall(Query(label, "places")).places
            assert [place.id for place in found] == [saved.id] or not any(map(str.isalnum, label))
        [place] = read_sites(path)[0].places
    assert (place.label.split(), place.description) == (label.split(), about)
    assert place.pose.matrix == close(pose.matrix) and place.dialogue == saved.dialogue


handles = st.from_regex(r"[COPSVFER][0-9]{1,2}", fullmatch=True)
scalars = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.text(max_size=9), handles
)
anything = st.recursive(scalars, lambda inner: st.lists(inner, max_size=4), max_leaves=5)


def of_schema(schema, definitions):
    """Mostly what a tool's schema asks for, so that its own code runs."""
    if "$ref" in schema:
        return of_schema(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return st.one_of(*(of_schema(one, definitions) for one in schema["anyOf"]))
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    if "pattern" in schema:
        return st.sampled_from([f"{schema['pattern'][1]}{number}" for number in (0, 1, 2, 999)])
    if schema["type"] == "object":
        fields = {key: of_schema(one, definitions) for key, one in schema["properties"].items()}
        required = {key: fields.pop(key) for key in schema.get("required", [])}
        return st.fixed_dictionaries(required, optional=fields)
    if schema["type"] == "array":
        sizes = {"min_size": schema.get("minItems", 0), "max_size": schema.get("maxItems", 2)}
        return st.lists(of_schema(schema["items"], definitions), **sizes)
    numbers = st.floats(0, 640) | st.floats()
    kinds = {"string": st.text(max_size=12), "boolean": st.booleans(), "null": st.none()}
    return (kinds | {"number": numbers, "integer": st.integers()})[schema["type"]]


def test_any_arguments_give_a_result_or_a_typed_failure(hands):
    robot = hands(flat(), budget__metres=3)

    def call(tool, arguments):
        try:
            assert tool(robot.work, arguments).status != "unavailable"
        except Failure as failure:
            assert failure.status != "unavailable" and failure.message

    for tool in TOOLS.values():
        schema = tool.arguments.model_json_schema()
        fitting = of_schema(schema, schema.get("$defs"))
        wild = st.dictionaries(st.sampled_from([*schema["properties"], "other"]), anything)
        robot.work.keep(robot.first.pictures[0])
        check = given(st.just(tool), fitting | wild)(call)
        settings(seeded, max_examples=30)(check)()
