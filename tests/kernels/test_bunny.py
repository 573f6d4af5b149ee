"""The bunnies' rules, limits and ownership."""

import math
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numba import njit

from kernels.bunny import kernel, oracle
from kernels.bunny.arms import ARMS
from kernels.bunny.mark import Mark
from kernels.bunny.population import Population
from kernels.bunny.preset import Preset, load_preset, save_preset
from kernels.common.documents import DamagedFile
from kernels.common.ledger import Ledger
from stepseal import process
from tasks.bunny import campaigns
from tasks.bunny.checks import advance_without_allocating, replayed, require_equal
from tasks.bunny.faults import FAULTS

SMALL = Preset(37, seed=9)  # no multiple of any vector width
REJECTIONS = {
    "flipped_bit": "bunny 36 differs from its replay",
    "dirty_padding": "instance 0 is packed wrongly",
    "capacity_dependence": "depend on the capacity",
    "allocating_step": "a warm step allocated",
    "restarting_retune": "bunny 0 differs from its replay",
    "leaked_block": "bytes were left",
}


def state(mark):
    population = mark.population
    return mark.mode, population.preset, population.frame, population.block.tobytes(), mark.history


def test_the_stream_starts_with_murmur3s_published_hashes_of_nothing():
    # MurmurHash3 of no bytes is its finaliser applied to the hash's seed.
    for hash_seed, published in ((1, 0x514E28B7), (0xFFFFFFFF, 0x81F16F39)):
        seed = (hash_seed - 0x9E3779B9) % 2**32
        assert oracle.draw(seed, 0) == published
        x = Population(Preset(1, seed=seed)).block[kernel.X, 0]
        assert x == np.float32((published >> 9) / 2**23 * 1280)


@pytest.mark.parametrize("mode", ARMS)
@pytest.mark.parametrize(
    "preset",
    [
        SMALL,
        Preset(1, 0, 0, 0),
        Preset(37, 16, 10_000, 2**32 - 1),
        Preset(37, 0.3, -10_000, 5),
        Preset(9, 1e-40, 1e-41, 5),  # subnormal in float32
    ],
)
def test_every_arm_equals_the_replay(mode, preset):
    mark = Mark(preset, mode)
    mark.advance(200)
    assert mark.population.frame == 200
    legs = [(200, preset.speed, preset.gravity)]
    require_equal(mark.population, replayed(preset.population, preset.seed, legs))


@pytest.mark.parametrize("mode", ARMS)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ((1, 1, -120, -120), (0, 0, 120, 120)),
        ((1279, 719, 120, 120), (1280, 720, -120, -120)),
        ((1279, 1, 60, -60), (1280, 0, 60, -60)),  # reaching a wall is no overshoot
    ],
)
def test_a_wall_clamps_and_reverses(mode, before, after):
    mark = Mark(Preset(1, gravity=0), mode)
    mark.population.block[:4, 0] = before
    mark.advance()
    assert tuple(mark.population.block[:4, 0]) == after


def test_gravity_acts_before_the_move_and_speed_scales_only_the_move():
    population = Population(Preset(1, speed=2, gravity=3600))
    population.block[:4, 0] = 100, 100, 60, 0
    population.step()
    assert population.block[:4, 0].tolist() == pytest.approx([102, 102, 60, 60])


def test_packing_reads_the_present_state_and_writes_the_padding():
    population = Population(Preset(2))
    population.instances[:] = math.nan
    population.block[:, 1] = 10, 20, 3, 4, 0.75
    population.pack()
    assert population.instances[1].tolist() == [0.75, 0, 0, 10, 0, 0.75, 0, 20]
    population.instances[1] = range(8)
    assert population.transform(1) == (0, 4, 1, 5, 3, 7)


def test_nothing_is_drawn_beyond_the_margin():
    mark = Mark(Preset(10_000, speed=16, gravity=10_000))
    mark.advance(100)
    x, y, _, _, scale = mark.population.block
    assert (x.min(), x.max(), y.min(), y.max()) == (0, 1280, 0, 720)
    assert 0.5 <= scale.min() < scale.max() < 1.5
    assert mark.preset.margin == 11


@pytest.mark.parametrize(
    ("field", "values"),
    {
        "population": [0, 1_000_001, 2.0, True, "3"],
        "speed": [-0.1, 16.1, math.nan, None, 10**400],
        "gravity": [math.inf, -10_001, "1"],
        "seed": [-1, 2**32, 1.0],
        "texture": ["", None],
        "draw_scale": [0, 17, math.nan],
    }.items(),
)
def test_a_refused_preset_changes_nothing(field, values, tmp_path):
    mark = Mark(SMALL)
    mark.advance(3)
    before = state(mark)
    for value in values:
        mark.preset = SMALL._replace(**{field: value})
        with pytest.raises(ValueError, match=f"^{field}: expected"):
            mark.apply_preset()
        with pytest.raises(ValueError, match=field):
            save_preset(tmp_path / "preset.json", mark.preset)
    assert state(mark) == before and not list(tmp_path.iterdir())
    mark.reset()
    assert mark.population.preset == SMALL


def test_a_refused_control_changes_nothing():
    mark = Mark(SMALL)
    mark.advance(3)
    before = state(mark)
    calls = (mark.set_mode, "gpu"), (mark.set_count, 0), (mark.retune, 2, math.nan)
    for call, *arguments in (*calls, (mark.advance, -1), (mark.advance, 1.5)):
        with pytest.raises(ValueError, match="expected"):
            call(*arguments)
    assert state(mark) == before


def test_only_a_real_change_after_the_first_frame_makes_history_custom():
    mark = Mark(SMALL)
    mark.retune(2, 10)
    mark.advance()
    mark.retune(2, 10)
    assert mark.history == "replayable"
    mark.retune(3, 10)
    mark.retune(2, 10)
    assert mark.history == "custom"


@pytest.mark.parametrize("failing", [2, 3])
def test_running_out_of_memory_keeps_the_old_population_and_leaks_nothing(failing):
    ledger, calls = Ledger(), iter(range(9))

    def allocate(count, dtype):
        if next(calls) == failing:
            raise MemoryError
        return ledger.allocate(count, dtype)

    mark = Mark(SMALL, create=lambda preset: Population(preset, allocate))
    before = state(mark), ledger.live_bytes
    with pytest.raises(MemoryError):
        mark.set_mode("compiled_per_bunny")
    assert (state(mark), ledger.live_bytes) == before


@pytest.mark.parametrize("mode", ARMS)
def test_a_closed_mark_is_empty_and_safe(mode):
    mark = Mark(SMALL, mode)
    mark.close()
    mark.advance()
    mark.close()
    assert len(mark.population) == mark.population.instances.size == 0


def test_a_saved_preset_reopens_unless_it_is_damaged(tmp_path):
    path, preset = tmp_path / "é.json", Preset(np.int64(5), np.float32(0.1), texture="兎")
    save_preset(path, preset)
    assert load_preset(path) == preset
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(DamagedFile, match="is damaged"):
        load_preset(path)


@pytest.fixture(scope="module")
def measured():
    """In a process of its own, as the harness is: tracemalloc would count pytest's threads too."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield lambda *arguments: pool.submit(campaigns.measured, *arguments).result()


def test_the_campaigns_pass_and_their_bytes_never_change(measured, tmp_path):
    results = measured(Population, Preset(37))
    assert results["prefix"]["payload"].startswith("b1eaed0187b9d9ce")
    assert campaigns.arms(Population, SMALL, 20)["frames"] == 20
    assert campaigns.controls(Population, SMALL, tmp_path)


def test_an_allocation_inside_compiled_code_is_seen():
    population = Population(SMALL)
    population.step = njit("i8()")(lambda: np.empty(3).size)
    with pytest.raises(SystemExit, match="allocated in compiled code"):
        advance_without_allocating(population, 1)


def test_an_arm_that_strays_is_rejected(monkeypatch):
    monkeypatch.setitem(ARMS, "compiled_per_bunny", Population.step)
    with pytest.raises(SystemExit, match="frame 1: the arms differ"):
        campaigns.arms(Population, SMALL, 2)


@pytest.mark.parametrize("control", FAULTS)
def test_a_control_is_rejected(control, measured, tmp_path):
    with pytest.raises(SystemExit, match=REJECTIONS[control]):
        measured(FAULTS[control], SMALL)
        campaigns.controls(FAULTS[control], SMALL, tmp_path)


@pytest.mark.slow
def test_the_plainest_cpu_gives_the_same_bytes(tmp_path):
    script = "from tasks.bunny.campaigns import *; print(arms(Population, Preset(37), 300))"
    plainest = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    root = Path(__file__).parents[2]
    finished = process.run([sys.executable, "-c", script], cwd=root, env=plainest, timeout=300)
    assert finished.output.strip() == str(campaigns.arms(Population, Preset(37), 300))
