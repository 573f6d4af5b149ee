"""The kernel against the Python oracle, byte for byte, on one reused workspace."""

import zlib
from collections import Counter
from typing import Any

from kernels.cavern import oracle
from kernels.cavern.generator import Generator
from kernels.cavern.rules import FLOOR, Error, Settings
from stepseal.workload import digest, require
from tasks.cavern.parts import Parts
from tasks.cavern.probes import Placement, ask, probes_for


def campaign(parts: Parts, settings: Settings) -> dict[str, Any]:
    generator = parts.generator()
    workspace = generator.workspace.arrays
    grid = None
    outcomes = []
    for number, probe in enumerate(probes_for(settings)):
        if isinstance(probe, Placement):
            expected, subject = oracle.classify_positions(grid, *probe), "flags differ"
        else:
            make: Any = oracle.generate if isinstance(probe, Settings) else oracle.process_mask
            expected, subject = make(*probe), "cells differ"
            grid = grid if expected[1] else (expected[0], probe.width, probe.height)
        before = _state(generator) if expected[1] else None
        outcomes.append(ask(generator, probe))
        require(outcomes[-1] == expected, f"probe {number}: {subject} from the oracle's")
        require(
            not before or before == _state(generator), f"probe {number}: a refusal changed state"
        )

    reused = zip(workspace, generator.workspace.arrays, strict=True)
    require(all(first is last for first, last in reused), "the workspace was replaced")
    cave = generator.generate(settings).data
    return {
        "cave": digest(cave),
        "floor_cells": cave.count(FLOOR),
        "answers": digest(*(outcome.data for outcome in outcomes)),
        "probes_by_error": dict(Counter(outcome.error.name for outcome in outcomes)),
        "accepted": _acceptance(generator, cave, settings),
    }


def _acceptance(generator: Generator, cave: bytes, settings: Settings) -> list[int]:
    size = settings.width, settings.height
    first = generator.accept_grid(cave, *size)
    require(first.sha256 == digest(cave), "the accepted hash is not that of the cells")
    before = _state(generator)
    require(generator.accept_grid(cave[1:], *size).error == Error.MASK_SIZE, "a short grid passed")
    require(_state(generator) == before, "a refused grid was accepted")
    second = generator.accept_grid(cave, *size)
    require(second.identity == first.identity + 1, "the grid's identity did not rise by one")
    return [first.identity, second.identity]


def _state(generator: Generator) -> tuple:
    checksums = [zlib.crc32(array.data) for array in generator.workspace.arrays]
    return generator.grid, generator.accepted, checksums
