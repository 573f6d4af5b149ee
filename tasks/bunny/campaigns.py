"""What must hold of the bunnies. Each campaign returns only what is the same on every run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from kernels.bunny.arms import ARMS
from kernels.bunny.mark import Mark
from kernels.bunny.population import Population
from kernels.bunny.preset import Preset, load_preset, save_preset
from kernels.common.ledger import Ledger
from stepseal.workload import digest, require
from tasks.bunny.checks import advance_without_allocating, replayed, require_equal

Creator = Callable[..., Population]

WARM_FRAMES, MEASURED_FRAMES = 60, 1200
CAPACITIES = (1_000, 10_000)


def measured(create: Creator, preset: Preset) -> dict[str, Any]:
    ledger = Ledger()

    def run(count: int, frames: int = WARM_FRAMES + MEASURED_FRAMES) -> Population:
        population = create(preset._replace(population=count), ledger.allocate)
        for _ in range(frames):
            population.step()
            population.pack()
        return population

    first, repeat = run(preset.population, WARM_FRAMES), run(preset.population)
    advance_without_allocating(first, MEASURED_FRAMES)
    digests = _digests(first)
    require(_digests(repeat) == digests, "a repeat gave other bytes")
    legs = [(WARM_FRAMES + MEASURED_FRAMES, preset.speed, preset.gravity)]
    require_equal(first, replayed(preset.population, preset.seed, legs))

    others = [run(capacity) for capacity in CAPACITIES]
    for other in others:
        shared = min(len(first), len(other))
        same = _digests(first, shared) == _digests(other, shared)
        require(same, f"the first {shared} bunnies depend on the capacity")
    prefix = _digests(others[-1], min(CAPACITIES))

    for population in (first, repeat, *others) * 2:
        population.destroy()
    require(ledger.peak_bytes and not ledger.live_bytes, f"{ledger.live_bytes} bytes were left")
    return {"frames": legs[0][0], "verified": preset.population, **digests, "prefix": prefix}


def arms(create: Creator, preset: Preset, frames: int) -> dict[str, Any]:
    """All four give the same bytes after every frame."""
    marks = [Mark(preset, mode, create) for mode in ARMS]
    for frame in range(frames):
        for mark in marks:
            mark.advance()
        states = {_bytes(mark.population) for mark in marks}
        require(len(states) == 1, f"frame {frame + 1}: the arms differ")
    return {"frames": frames, "modes": list(ARMS), **_digests(marks[0].population)}


def controls(create: Creator, preset: Preset, folder: Path) -> str:
    """Retuning, resizing and the preset's life, in every mode, and with nothing left at the end."""
    ledger, states = Ledger(), set()
    for mode in ARMS:
        mark = Mark(preset._replace(population=24), mode, partial(create, allocate=ledger.allocate))
        _retune_and_resize(mark)
        _edit_apply_and_reopen(mark, folder / "preset.json")
        states.add(_bytes(mark.population))
        mark.close()
        require(not ledger.live_bytes, f"{ledger.live_bytes} bytes were left")
    return digest(*states)


def _retune_and_resize(mark: Mark) -> None:
    count, speed, gravity, seed = mark.preset[:4]
    retuned = (speed + 7) % 16, -300.0
    mark.advance(20)
    mark.retune(*retuned)
    mark.advance(30)
    require(mark.history == "custom", "a retuned run claims to be replayable")
    require_equal(mark.population, replayed(count, seed, [(20, speed, gravity), (30, *retuned)]))
    for resized in (count * 2, 1, count):
        mark.set_count(resized)
        _require_fresh(mark, Preset(resized, *retuned, seed))
    mark.set_mode(mark.mode)
    _require_fresh(mark, Preset(count, *retuned, seed))


def _edit_apply_and_reopen(mark: Mark, path: Path) -> None:
    original = mark.preset
    mark.preset = edited = Preset(17, 2.5, 100.0, original.seed ^ 1, "hare", 2.0)
    mark.reset()
    _require_fresh(mark, original)
    mark.apply_preset()
    _require_fresh(mark, edited)
    mark.retune(0, 0)
    mark.reset()
    _require_fresh(mark, edited)
    save_preset(path, edited)
    _require_fresh(Mark(load_preset(path), mark.mode), edited)


def _require_fresh(mark: Mark, preset: Preset) -> None:
    population = mark.population
    restarted = (population.preset, population.frame, mark.history) == (preset, 0, "replayable")
    require(restarted, f"the mark did not restart from {preset}")
    mark.advance(10)
    legs = [(10, preset.speed, preset.gravity)]
    require_equal(population, replayed(preset.population, preset.seed, legs))


def _bytes(population: Population) -> bytes:
    return population.block.tobytes() + population.instances.tobytes()


def _digests(population: Population, count: int | None = None) -> dict[str, str]:
    state, payload = population.block[:, :count], population.instances[:count]
    return {"state": digest(state), "payload": digest(payload)}
