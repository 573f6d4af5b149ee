"""Sample requests. Nothing uses them unless asked: `resolve(seed)` is bare terrain."""

from kernels.stamps.records import METRE, Request
from kernels.stamps.site_plan import um

Metres = tuple[float, float, float]


def _request(
    name: str, kind: str, at: Metres, half: Metres, rough: float, spread: float = 0.25, yaw: int = 0
) -> Request:
    return Request(
        id=f"landmark/{name}",
        kind=kind,
        strate=0 if at[2] > 0 else 1,
        position=um(*at),
        half_extents=um(*half),
        amplitude=round(rough * METRE),
        yaw=yaw,
        spread=um(spread, spread, 0),
    )


def shrine(depth: float = 0) -> list[Request]:
    """A chamber in the bluff. From a `depth` of about 7 m, its arch ends in rock."""
    x, y = -44, 26 + depth
    return [
        _request("shrine/chamber", "carveEllipsoid", (x, y, 14), (8.5, 7.5, 5), 0.3),
        _request("shrine/arch", "carveArch", (x, y - 9, 13), (2.6, 6, 3.2), 0.1),
        _request("shrine/dais", "fillDais", (x, y + 1, 9.9), (3.2, 2.8, 0.9), 0.03),
        _request("shrine/pillar", "fillPillar", (x, y + 1, 12), (0.9, 0.9, 1.8), 0.03),
    ]


def demo() -> list[Request]:
    """The shrine, its gateposts, standing stones that may land anywhere on the plain, and a seat
    in the hall below."""
    gateposts = [
        _request(f"gatepost/{side}", "fillPillar", (x, 8.5, 12.5), (1.3, 1.3, 3.2), 0.08)
        for side, x in (("west", -49), ("east", -39))
    ]
    stones = [
        _request(f"stone/{n}", "fillPillar", (34, -28, 11.5), (1.8, 1.2, 4.5), 0.3, 30, n % 4)
        for n in range(6)
    ]
    hall = [
        _request("hall/dais", "fillDais", (36, 11, -15.8), (4.5, 3.5, 0.9), 0.05),
        _request("hall/pillar", "fillPillar", (36, 11, -12.5), (1.4, 1.4, 3), 0.1),
    ]
    return [*shrine(), *gateposts, *stones, *hall]
