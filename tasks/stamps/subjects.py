"""The world under test. A negative control swaps in a faulty one, and the checks don't know."""

from dataclasses import replace

from kernels.stamps import landmarks
from kernels.stamps.density import MIXED
from kernels.stamps.placement import resolve
from kernels.stamps.records import Box, Layout, Request, Stamp
from kernels.stamps.site_plan import um
from kernels.stamps.tiles import Batch
from kernels.stamps.world import World


def trespasser(strate: int, x: float, y: float, z: float) -> Request:
    return Request("control", "fillPillar", strate, um(x, y, z), um(1, 1, 1), spread=um(1, 1, 0.5))


# For each guard, a request whose every candidate breaks that guard, and none that comes before it.
TRESPASSERS = {
    "passage mouth": trespasser(0, -18, 0, 9),
    "walk corridor": trespasser(0, -50, 0, 11),
    "content face": trespasser(0, 63, -30, 11),
    "ceiling band": trespasser(1, -30, -30, -4),
    "bedrock band": trespasser(0, -30, -30, 4),
}


class _TightBounds(World):
    """Leaves out the support of smoothing and roughness."""

    def bounds(self, stamp: Stamp) -> Box:
        return Box.around(stamp.position, stamp.half_extents)


class _NoCulling(World):
    def bounds(self, stamp: Stamp) -> Box:
        return Box.around(stamp.position, um(999, 999, 999))


class _ShiftedTerrain(World):
    """Having stamps at all changes the ground."""

    def sample(self, batch: Batch) -> None:
        World(replace(self.layout, seed=self.layout.seed ^ 1)).sample(batch)


class _CrackedSeam(World):
    """One far tile disagrees with its neighbours about the samples that they share."""

    def sample(self, batch: Batch) -> None:
        super().sample(batch)
        far = (batch.keys == (5, -5, 1)).all(axis=1) & (batch.facts[:, 0] == MIXED)
        batch.density[far] += 0.125


def _unguarded(layout: Layout, stamp: Stamp) -> World:
    return World(replace(layout, stamps=(stamp, *layout.stamps)))


def _resolved(layout: Layout, requests: list[Request]) -> World:
    return World(resolve(layout.seed, requests))


CONTROLS = {
    "on_route": lambda good: _resolved(good, [*landmarks.demo(), TRESPASSERS["walk corridor"]]),
    "in_band": lambda good: _resolved(good, [*landmarks.demo(), TRESPASSERS["bedrock band"]]),
    "buried": lambda good: _resolved(good, landmarks.shrine(depth=12)),
    "blocked_passage": lambda good: _unguarded(
        good, Stamp("control", "fillPillar", 1, um(-4, 0, 0), um(4, 4, 4))
    ),
    "pierced_band": lambda good: _unguarded(
        good, Stamp("control", "carveEllipsoid", 0, um(-30, -40, 2), um(3, 3, 12))
    ),
    "tight_bounds": _TightBounds,
    "no_culling": _NoCulling,
    "shifted_terrain": _ShiftedTerrain,
    "cracked_seam": _CrackedSeam,
}


def make_world(seed: int, control: str | None = None) -> World:
    good = resolve(seed, landmarks.demo())
    return CONTROLS[control](good) if control else World(good)
