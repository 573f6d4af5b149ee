"""The bake's process contract: whatever goes wrong, the last valid asset stays."""

import random
from pathlib import Path
from typing import Any

from kernels.cavern import oracle
from kernels.cavern.asset import BakeRequest, Freshness, installed_image, load_asset
from kernels.cavern.bake import Bake, Baker, State
from kernels.cavern.rules import FLOOR, WALL, Error, Grid, Settings
from stepseal.workload import digest, require
from tasks.cavern.parts import Parts
from tasks.cavern.waiting import PATIENCE, wait_until

WIDTH, HEIGHT = 256, 192


def campaign(parts: Parts, settings: Settings, asset: Path) -> dict[str, Any]:
    """Leaves a valid asset at `asset`."""
    draws = random.Random(settings.seed)
    cells = bytes(WALL if draws.random() < 0.48 else FLOOR for _ in range(WIDTH * HEIGHT))
    request = BakeRequest(Grid(cells, WIDTH, HEIGHT), smoothing_steps=4, minimum_region_size=24)
    edited = request._replace(smoothing_steps=3)
    with parts.baker(asset, installed_image(), PATIENCE) as baker:
        require(baker.freshness(request) is Freshness.MISSING, "an absent asset has a badge")
        _two_consumers(baker, request)
        require(baker.freshness(edited) is Freshness.STALE, "an edit left the asset fresh")
        endings = _mishaps(baker, edited)
        _superseded_by_a_repeat(baker, edited, request)
    require(list(asset.parent.iterdir()) == [asset], "a bake left files behind")
    return {"request": request.sha256, "cells": digest(load_asset(asset).grid.cells), **endings}


def _two_consumers(baker: Baker, request: BakeRequest) -> None:
    first, child = baker.submit(request), baker.process
    second = baker.submit(BakeRequest(*request))
    require(baker.process is child, "two consumers of one request got two children")
    baker.wait()
    require(first.state is second.state is State.PUBLISHED, f"the bake ended {first.state.value}")
    expected, _ = oracle.process_mask(*request.mask, *request[1:])
    require(load_asset(baker.asset).grid.cells == expected, "the asset is not the oracle's cave")
    require(baker.freshness(request) is Freshness.FRESH, "a new asset is not fresh")


def _mishaps(baker: Baker, request: BakeRequest) -> dict[str, str]:
    last_valid = baker.asset.read_bytes()
    endings = {}

    def ends(name: str, by: Baker, bake: Bake, state: State, error: Error = Error.NONE) -> None:
        by.wait()
        require(baker.asset.read_bytes() == last_valid, f"{name}: the last valid asset was lost")
        require((bake.state, bake.error) == (state, error), f"{name}: ended {bake.state.value}")
        endings[name] = bake.state.value

    held, child = _held(baker, request), baker.process
    baker.cancel()
    require(child and child.poll() is not None, "a cancelled child lives on")
    ends("cancel_mid_bake", baker, held, State.CANCELLED)
    ends("crash", baker, baker.submit(request, "crash"), State.FAILED)
    ends("half_written", baker, baker.submit(request, "truncate"), State.FAILED)
    invalid = request._replace(mask=request.mask._replace(cells=b"\x07" + request.mask.cells[1:]))
    ends("invalid_mask", baker, baker.submit(invalid), State.REJECTED, Error.MASK_CELL)
    for name, image in (("no_image", None), ("other_image", "0" * 64)):
        other = Baker(baker.asset, image, PATIENCE)
        ends(name, other, other.submit(request), State.NO_IMAGE)
    hasty = Baker(baker.asset, baker.image, seconds=0.01)
    ends("overrun", hasty, hasty.submit(request, "hold"), State.TIMED_OUT)
    return endings


def _superseded_by_a_repeat(baker: Baker, older: BakeRequest, repeat: BakeRequest) -> None:
    first_bytes = baker.asset.read_bytes()
    superseded, child = _held(baker, older), baker.process
    newer = baker.submit(repeat)
    require(superseded.state is State.SUPERSEDED, "the older bake went on")
    require(child and child.poll() is not None, "a superseded child lives on")
    require(baker.asset.read_bytes() == first_bytes, "superseding touched the asset")
    baker.wait()
    require(newer.state is State.PUBLISHED, f"the newer bake ended {newer.state.value}")
    require(baker.asset.read_bytes() == first_bytes, "a repeated bake gave other bytes")


def _held(baker: Baker, request: BakeRequest) -> Bake:
    bake = baker.submit(request, "hold")
    wait_until(lambda: baker.writing, "the child to start writing")
    return bake
