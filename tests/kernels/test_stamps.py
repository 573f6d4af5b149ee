"""The compiled tiles against the oracle, and what building refuses."""

import itertools
import json
import math
import random
from dataclasses import replace

import numpy as np
import pytest

from kernels.stamps import document, landmarks, oracle
from kernels.stamps.density import AIR, MIXED, SOLID
from kernels.stamps.placement import resolve
from kernels.stamps.records import KINDS, MAX_SEED, METRE, Error, Layout, Refused, Stamp
from kernels.stamps.site_plan import um
from kernels.stamps.tiles import hashes
from kernels.stamps.world import World, view

SHRINE = (-44, 26, 12)


@pytest.fixture(scope="module")
def world():
    return World(resolve(0, landmarks.demo()))


def record_of(layout):
    return json.loads(document.to_json(layout))


def random_stamp(chance, name, kind, near, scatter=4):
    def length(low, high):
        return chance.choice([low, high, *(chance.randint(low, high) for _ in range(4))])

    return Stamp(
        id=name,
        kind=kind,
        strate=0,
        position=um(*(part + chance.uniform(-scatter, scatter) for part in near)),
        half_extents=tuple(length(METRE // 2, 4 * METRE) for _ in range(3)),
        smoothing=length(0, 2 * METRE),
        amplitude=length(0, METRE),
        wavelength=length(METRE, 5 * METRE),
        yaw=chance.randrange(4),
        seed=length(0, MAX_SEED),
    )


def assert_equals_oracle(layout, key):
    (tile,) = World(layout).build([key])
    expected = oracle.samples(record_of(layout), key)
    assert tile.density.tobytes() == np.array(expected, np.float32).tobytes()
    built = tile.vertices.tobytes(), tile.payload.tobytes(), tile.quads.tobytes()
    assert built == oracle.mesh(key, expected)
    return tile


@pytest.mark.parametrize(
    ("key", "kind"),
    [
        ((-3, 0, 0), MIXED),  # the passage
        ((2, 1, 2), MIXED),  # the bluff
        ((5, -6, -3), MIXED),  # the hall's floor
        ((1024, -1024, 1), MIXED),
        ((0, -4, 3), AIR),
        ((0, 0, -1024), SOLID),
    ],
)
def test_bare_terrain_equals_the_oracle(key, kind):
    assert assert_equals_oracle(resolve(MAX_SEED), key).kind == kind


@pytest.mark.parametrize("seed", range(2))
def test_four_overlapping_stamps_equal_the_oracle(seed):
    chance = random.Random(seed)
    kinds = chance.sample(KINDS, 4)
    stamps = [random_stamp(chance, f"s{n}", kind, (-20, -20, 11)) for n, kind in enumerate(kinds)]
    assert assert_equals_oracle(Layout(seed, tuple(stamps)), (-3, -3, 1)).candidates == 4


@pytest.mark.parametrize("kind", KINDS)
def test_bounds_hold_all_that_a_stamp_can_change(kind):
    """Beyond them, the least favourable noise must leave the shape too far off to blend."""
    chance = random.Random(kind)
    for _ in range(60):
        stamp = random_stamp(chance, "s", kind, (0, 0, 0))
        (smooth,) = record_of(Layout(0, (replace(stamp, amplitude=0),)))["stamps"]
        for side, axis, off_centre in itertools.product(stamp.bounds, range(3), (0, 0.2, 1)):
            point = [
                centre + off_centre * chance.uniform(-reach, reach)
                for centre, reach in zip(stamp.position, stamp.reach, strict=True)
            ]
            point[axis] = side[axis]
            least = 1 + (stamp.smoothing + stamp.amplitude) / METRE
            assert oracle.distance(smooth, *(part / METRE for part in point)) >= least


@pytest.mark.parametrize(
    ("kind", "key", "plain"), [("carveArch", (3, 3, 0), SOLID), ("fillDais", (0, -4, 3), AIR)]
)
def test_a_stamp_is_not_skipped_where_the_terrain_is_uniform(kind, key, plain):
    stamp = Stamp("s", kind, 0, um(*(8 * n + 4 for n in key)), um(2, 1, 1.5))
    (bare,) = World(Layout(0)).build([key])
    tile = assert_equals_oracle(Layout(0, (stamp,)), key)
    assert (bare.kind, tile.kind) == (plain, MIXED)

    # One closed surface, facing the air: it encloses a fill, and is enclosed by a carve.
    a, b, c, d = tile.vertices[tile.quads.T].astype(float)
    enclosed = (np.cross(b, c) * a + np.cross(c, d) * a).sum() / 6
    assert 8 < (-enclosed if stamp.carves else enclosed) < 24


def test_the_tree_finds_what_a_search_of_every_stamp_finds():
    chance = random.Random(1)
    stamps = [random_stamp(chance, f"{n:03}", KINDS[n % 4], (0, 0, 0), 50) for n in range(150)]
    layout = Layout(0, tuple(stamps))
    record, tiles = record_of(layout), list(World(layout).build(view((0, 0, 0))))
    assert [tile.candidates for tile in tiles] == [oracle.candidates(record, t.key) for t in tiles]
    assert {(tile.candidates > 0, tile.evaluations > 0) for tile in tiles} == {
        (True, True),
        (False, False),
    }


@pytest.mark.parametrize(("gap", "candidates"), [(0, 1), (1, 0)])
def test_bounds_that_only_touch_a_tile_count(gap, candidates):
    stamp = Stamp("s", "fillDais", 0, (0, 0, 0), um(1, 1, 1))
    above = replace(stamp, position=(0, 0, 8 * METRE + stamp.reach[2] + gap))
    (tile,) = World(Layout(0, (above,))).build([(0, 0, 0)])
    assert tile.candidates == candidates


@pytest.mark.parametrize("workers", [2, 7, 12, 64])
def test_workers_change_nothing(world, workers):
    keys = view(SHRINE, 1)
    assert hashes(world.build(keys, workers)) == hashes(world.build(keys))


def test_hashes_are_the_same_on_every_machine(world):
    def short(subject):
        return [value[:12] for value in hashes(subject.build(view(SHRINE))).values()]

    assert short(World(resolve(0))) == [
        "e2d296028772",
        "9a98d11179a0",
        "e004564af0f4",
        "df37ce87480c",
    ]
    assert short(world) == ["8d904011db71", "00e255b353eb", "046dc6663526", "d5369ea6cfd1"]


@pytest.mark.parametrize(
    ("part", "changed"),
    [
        ("density", {"density"}),
        ("vertices", {"mesh"}),
        ("payload", {"payload"}),
        ("quads", {"mesh", "payload", "topology"}),
    ],
)
def test_each_hash_sees_its_own_part(world, part, changed):
    (tile,) = world.build(view(SHRINE, 0))
    before = hashes([tile])
    getattr(tile, part).flat[-1] += 1
    assert {name for name, value in hashes([tile]).items() if value != before[name]} == changed


@pytest.mark.parametrize(
    "call",
    [
        *(lambda world, n=n: world.build([(0, 0, 0)], n) for n in (0, 65, True, 2.0)),
        *(
            lambda world, keys=keys: world.build(keys)
            for keys in (None, "abc", (0, 0, 0), [(0, 0)], [(0, 0, 0), (1,)], [(0.5, 0, 0)])
        ),
        *(lambda world, n=n: world.build([(n, 0, 0)]) for n in (1025, -(2**63), 2**70)),
        lambda world: world.build([(0, 0, 0)] * 4097),
        *(lambda _, n=n: view((n, 0, 0)) for n in (math.nan, math.inf, "1", None)),
        lambda _: view((0, 0)),
        lambda _: view((0, 0, 0), 8),
    ],
)
def test_a_bad_view_is_refused_and_changes_nothing(world, call):
    built = world.build(view(SHRINE, 0))
    before = hashes(built)
    with pytest.raises(Refused) as refusal:
        call(world)
    assert refusal.value.error == Error.VIEW
    assert before == hashes(built) == hashes(world.build(view(SHRINE, 0)))


def test_no_tiles_is_no_error(world):
    assert list(world.build([], 3)) == []
