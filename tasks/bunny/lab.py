"""The `lab-bunny` workload: `python -m tasks.bunny.lab` runs game/campaigns/bunny in Godot."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from kernels.bunny import oracle
from stepseal import workload
from stepseal.workload import require
from tasks.bunny.lab_faults import FAULTS
from tasks.labs import campaign
from tasks.labs.project import Project, scratch_project

Results = dict[str, Any]

# Of the pixels that the bunnies cover. A sprite's edge and a mesh's can round differently.
MOST_PIXELS_APART = 0.02


def _given() -> dict[str, int]:
    return {
        "count": int(os.environ.get("COUNT", "1000")),
        "seed": int(os.environ.get("SEED", "1")),
    }


def arms(project: Project) -> Results:
    """With a window, since the headless renderer has no buffer of its own to read back."""
    report = campaign.run(project, "bunny/arms", _given(), window=True)
    results = _replay_all(report.results["observations"])
    _require_one_picture(report.pictures)
    workload.measure(**report.measurements)
    return results


def controls(project: Project) -> Results:
    report = campaign.run(project, "bunny/controls", _given(), window=True)
    campaign.save_capture("play.jpg", [report.pictures["play"]])
    return _replay_all(report.results["observations"])


def refusals(project: Project) -> Results:
    return campaign.run(project, "bunny/refusals").results


def speed(project: Project) -> Results:
    arm = workload.choice("ARM", "native_buffer", "gdscript_buffer")
    report = campaign.run(project, "bunny/speed", _given() | {"arm": arm}, window=True)
    workload.measure(**report.measurements)
    return report.results


def _replay_all(observations: list[dict[str, Any]]) -> Results:
    """Every bit of every bunny: as its arm has it, and as the engine does."""
    for seen in observations:
        title, state, drawn = seen["title"], *(bytes.fromhex(seen[k]) for k in ("state", "drawn"))
        bunnies = _replayed(seen["count"], seen["seed"], tuple(map(tuple, seen["legs"])))
        index = _first_apart(state, [bunny.state_bytes() for bunny in bunnies])
        require(index is None, f"{title}: bunny {index} differs from its replay")
        index = _first_apart(drawn, [bunny.instance_bytes() for bunny in bunnies])
        require(index is None, f"{title}: the engine holds bunny {index} wrongly")
    return {
        "populations": len(observations),
        "verified": sum(seen["count"] for seen in observations),
        "drawn": workload.digest(*(bytes.fromhex(seen["drawn"]) for seen in observations)),
    }


@functools.cache
def _replayed(count: int, seed: int, legs: tuple[oracle.Leg, ...]) -> list[oracle.Bunny]:
    return [oracle.replay(oracle.born(seed, index), legs) for index in range(count)]


def _first_apart(data: bytes, rows: list[bytes]) -> int | None:
    if data == b"".join(rows):
        return None
    apart = (index for index, row in enumerate(rows) if not data.startswith(row, index * len(row)))
    return next(apart, len(rows))


def _require_one_picture(pictures: dict[str, Path]) -> None:
    """Equal numbers could still be drawn upside down, or not at all."""
    (first_arm, first), *others = (each for each in pictures.items() if each[0] != "empty")
    covered = _pixels_apart(first, pictures["empty"])
    require(covered, f"{first_arm} draws nothing")
    for arm, picture in others:
        share = _pixels_apart(first, picture) / covered
        require(share <= MOST_PIXELS_APART, f"{arm} draws another picture than {first_arm}")


def _pixels_apart(*paths: Path) -> int:
    first, second = (np.asarray(Image.open(path).convert("L"), np.int16) for path in paths)
    return int(np.count_nonzero(abs(first - second) > 16))


CAMPAIGNS: dict[str, Callable[[Project], Results]] = {
    each.__name__: each for each in (controls, arms, refusals, speed)
}


def main() -> None:
    chosen = CAMPAIGNS[workload.choice("CAMPAIGN", *CAMPAIGNS)]
    control = workload.control()
    with scratch_project(FAULTS[control] if control else None) as project:
        workload.write_results(chosen(project))


if __name__ == "__main__":
    main()
