"""A bake's request and its asset, and whether the one still matches the other."""

import hashlib
from enum import Enum
from pathlib import Path
from typing import Any, NamedTuple

from kernels.cavern.rules import Grid
from kernels.common import documents

IMAGE_FILES = ("rules.py", "kernel.py", "workspace.py", "generator.py")


class Freshness(Enum):
    FRESH = "fresh"
    STALE = "stale"  # baked from another request or by another kernel; still playable
    MISSING = "missing"
    DAMAGED = "damaged"


class BakeRequest(NamedTuple):
    mask: Grid
    smoothing_steps: int
    minimum_region_size: int

    @property
    def body(self) -> dict[str, Any]:
        return {**self._asdict(), "mask": self.mask.packed()}

    @property
    def sha256(self) -> str:
        return documents.digest(self.body)


class Asset(NamedTuple):
    grid: Grid
    request_sha256: str
    image: str

    @property
    def body(self) -> dict[str, Any]:
        return {**self._asdict(), "grid": self.grid.packed()}


def load_request(path: Path | str) -> BakeRequest:
    body = documents.load(path, *BakeRequest._fields)
    return BakeRequest(**{**body, "mask": Grid.unpack(body["mask"])})


def load_asset(path: Path | str) -> Asset:
    body = documents.load(path, *Asset._fields)
    return Asset(**{**body, "grid": Grid.unpack(body["grid"])})


def installed_image(folder: Path = Path(__file__).parent) -> str | None:
    """The digest of the sources that decide a cave's bytes, or None if one is missing."""
    try:
        sources = [(folder / name).read_text(encoding="utf-8") for name in IMAGE_FILES]
    except FileNotFoundError:
        return None
    return hashlib.sha256("\0".join(sources).encode()).hexdigest()


def freshness(path: Path, request: BakeRequest, image: str | None) -> Freshness:
    try:
        asset = load_asset(path)
    except FileNotFoundError:
        return Freshness.MISSING
    except documents.DamagedFile:
        return Freshness.DAMAGED
    matches = (asset.request_sha256, asset.image) == (request.sha256, image)
    return Freshness.FRESH if matches else Freshness.STALE
