"""The cave's rules, on grids small enough to work out on paper, and against the oracle."""

import hashlib
import math

import numpy as np
import pytest

from kernels.cavern import kernel, oracle
from kernels.cavern.generator import Generator
from kernels.cavern.rules import Error, Grid, Settings
from kernels.cavern.workspace import Workspace, new_control

SMALL = Settings(5, 40, 30, 50, 2, 3)
ROOM = """
    ########
    #......#
    #......#
    #...#..#
    #......#
    #......#
    #......#
    ########"""


def drawn(picture):
    rows = picture.split()
    return Grid(bytes(255 * (cell == "#") for cell in "".join(rows)), len(rows[0]), len(rows))


@pytest.fixture
def generator():
    return Generator()


def test_fill_follows_the_xorshift32_stream(generator):
    # The tenth draw from a state of 1 decides cell 9, the first inside an 8-wide border.
    tenth = 2916098932
    for percent, cell in ((tenth % 100, 0), (tenth % 100 + 1, 255)):
        assert generator.generate(Settings(1, 8, 8, percent, 0, 1)).data[9] == cell


def test_small_regions_are_culled_and_the_rest_joined_in_scan_order(generator):
    mask = drawn("""
        ############
        ##..####..##
        ############
        ##########.#
        #####...####
        #####...####
        #.###...####
        #.#######..#
        ############
        .###########""")
    expected = drawn("""
        ############
        #.........##
        #.###.###.##
        #.###.###.##
        #.###...#.##
        #.###...#.##
        #.###...#.##
        #.#######..#
        ############
        ############""")
    assert generator.process_mask(*mask, 0, 2) == (expected.cells, 0)
    assert oracle.process_mask(*mask, 0, 2) == (expected.cells, 0)


def test_the_centre_survives_any_culling(generator):
    cells = generator.generate(Settings(1, 8, 8, 100, 12, 64)).data
    assert [at for at, cell in enumerate(cells) if not cell] == [27, 28, 29, 35, 36, 37, 43, 44, 45]


@pytest.mark.parametrize(
    ("picture", "status"),
    [
        (ROOM, kernel.DONE),
        (ROOM.replace("#...#..#", "########"), kernel.INVALID),
        (ROOM.replace("#...#..#", "....#..#"), kernel.INVALID),
        (ROOM.replace("#...#..#", "#...#..."), kernel.INVALID),
        (ROOM.replace("########", "###.####", 1), kernel.INVALID),
        (ROOM.replace(".", "#"), kernel.INVALID),
    ],
    ids=["whole", "split", "left", "right", "top", "solid"],
)
def test_validation_refuses_open_borders_and_split_caves(picture, status):
    space, cells = Workspace(), np.array(list(drawn(picture).cells), np.uint8)
    assert kernel.validate(cells, 8, 8, space.edges, space.parents, new_control()) == status


def test_a_cave_of_several_smoothing_blocks_equals_the_oracle(generator):
    settings = Settings(3, 301, 173, 50, 3, 9)
    assert generator.generate(settings) == oracle.generate(*settings)


def test_the_largest_checkerboard_stays_inside_the_workspace(generator):
    def with_guard(count, dtype):
        return np.full(count + 64, 77, dtype)[:count]

    generator.workspace = Workspace(with_guard)
    board = (np.indices((1024, 1024)).sum(axis=0) % 2 * 255).astype(np.uint8)
    assert generator.process_mask(board, 1024, 1024, 0, 1).error == Error.NONE
    assert all((array.base[-64:] == 77).all() for array in generator.workspace.arrays)


@pytest.mark.slow
def test_the_largest_cave_equals_the_oracle(generator):
    settings = Settings(11, 1024, 1024)
    assert generator.generate(settings) == oracle.generate(*settings)


@pytest.mark.parametrize("value", [None, "9", 9.0, True, math.nan, 2**70])
def test_a_setting_that_is_no_integer_in_range_has_its_own_code(generator, value):
    errors = [generator.generate(SMALL._replace(**{name: value})).error for name in SMALL._fields]
    assert errors == [5, 1, 1, 4, 2, 3]
    assert generator.grid is None


def test_narrow_numpy_integers_do_not_overflow(generator):
    narrow = Settings(*np.array(SMALL, np.uint8))
    assert generator.generate(narrow) == generator.generate(SMALL)


@pytest.mark.parametrize("mask", [None, 64, "." * 64, [0] * 64, np.zeros(16, np.int32)])
def test_a_mask_that_is_no_byte_buffer_is_error_8(generator, mask):
    assert generator.process_mask(mask, 8, 8, 0, 1) == (b"", 8)


def test_a_strided_mask_is_read_in_row_order(generator):
    grid = drawn(ROOM.replace("#......#", "#.#....#", 1))
    mask = np.asfortranarray(np.frombuffer(grid.cells, np.uint8).reshape(8, 8))
    assert generator.process_mask(mask, 8, 8, 0, 1) == generator.process_mask(*grid, 0, 1)


def test_inputs_are_neither_changed_nor_kept_and_outputs_outlive_the_generator():
    generator, mask = Generator(), bytearray(64)
    first = generator.process_mask(mask, 8, 8, 0, 1).data
    generator.accept_grid(mask, 8, 8)
    assert mask == bytes(64)
    mask[:] = b"\xff" * 65  # resizing fails while anything still borrows it
    assert generator.classify_positions([(0, 0, 0)], [0], (0, 0, 0), 1).data == b"\xff"
    generator.generate(SMALL)
    del generator
    assert first == drawn(ROOM.replace("#...#..#", "#......#")).cells


def test_classification_by_footprint(generator):
    generator.accept_grid(*drawn(ROOM))
    cases = {
        (1.5, 1.5, 0.5): 255,
        (1.5, 1.5, 0.51): 0,
        (3.5, 3.5, 0.49): 255,
        (3.5, 3.5, 0.5): 0,  # an edge belongs to the next cell
        (3.5, 4.5, 0.0): 255,
        (4.5, 3.5, 0.0): 0,
        (-0.5, 2.0, 0.0): 0,
        (2.0, 2.0, -1.0): 0,
        (1e300, 2.0, 0.0): 0,
    }
    positions = [(x, math.nan, z) for x, z, _ in cases]
    flags = generator.classify_positions(positions, [r for *_, r in cases], (0, 5, 0), 1)
    assert list(flags.data) == list(cases.values())


@pytest.mark.parametrize(
    "arguments",
    [
        ([(1, 2)], [1], (0, 0, 0)),
        ([(1, 2, 3), (1,)], [1, 1], (0, 0, 0)),
        ([(1, 2, 3)], 1, (0, 0, 0)),
        ([(1, 2, 3)], [1], (0, 0)),
        (None, None, None),
    ],
)
def test_misshapen_candidates_are_error_10(generator, arguments):
    assert generator.classify_positions(*arguments, 1) == (b"", 10)


@pytest.mark.parametrize("size", [None, "1", True, 10**400])
def test_a_cell_size_that_is_no_float_is_error_12(generator, size):
    assert generator.classify_positions([], [], (0, 0, 0), size) == (b"", 12)


def test_an_accepted_grid_is_classified_until_the_next_acceptance(generator):
    def flag():
        return generator.classify_positions([(4.5, 0, 3.5)], [0], (0, 0, 0), 1).data

    room = drawn(ROOM)
    assert generator.accept_grid(*room) == (1, hashlib.sha256(room.cells).hexdigest(), 0)
    generator.process_mask(*room, 0, 1)  # opens that cell
    assert generator.accept_grid(b"\x01" * 64, 8, 8) == (0, "", 9)
    assert flag() == b"\0"
    assert generator.accept_grid(bytes(64), 8, 8).identity == 2
    assert flag() == b"\xff"
