"""Turns requests into a layout. Where one stamp lands never depends on the others."""

import hashlib
import struct
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import fields

from kernels.stamps.records import (
    MAX_SEED,
    Box,
    Error,
    Layout,
    Refused,
    Request,
    Shape,
    Stamp,
    Vector,
    check_ids,
    check_integer,
)
from kernels.stamps.site_plan import broken_guard

MAX_CANDIDATES = 512


class NoSafePlace(Refused):
    """`rejections` counts the candidates that each guard turned away."""

    def __init__(self, stamp_id: str, rejections: Counter[str]) -> None:
        counts = ", ".join(f"{guard}: {count}" for guard, count in rejections.items())
        super().__init__(
            Error.PLACEMENT, f"{stamp_id} has no safe place ({counts}); move, shrink or spread it"
        )
        self.args, self.rejections = (stamp_id, rejections), rejections


def resolve(seed: int, requests: Iterable[Request] = ()) -> Layout:
    check_integer("the seed", seed, 0, MAX_SEED, Error.SEED)
    if not isinstance(requests, Iterable):
        raise Refused(Error.KIND, "expected a list of requests; put a single one in brackets")
    listed = list(requests)
    if not all(isinstance(request, Request) for request in listed):
        raise Refused(Error.KIND, "only a Request can be resolved")
    listed.sort(key=lambda request: request.id)
    check_ids([request.id for request in listed])
    return Layout(seed, tuple(_place(seed, request) for request in listed))


def candidates(seed: int, request: Request) -> Iterator[Vector]:
    for attempt in range(MAX_CANDIDATES):
        axes = zip(request.position, request.spread, _draws(seed, request, attempt), strict=True)
        x, y, z = (centre - spread + draw % (2 * spread + 1) for centre, spread, draw in axes)
        yield x, y, z


def _place(seed: int, request: Request) -> Stamp:
    rejections: Counter[str] = Counter()
    reach = request.reach
    for position in candidates(seed, request):
        if guard := broken_guard(Box.around(position, reach), request.strate):
            rejections[guard] += 1
            continue
        shape = {field.name: getattr(request, field.name) for field in fields(Shape)}
        shape.update(position=position, seed=_draws(seed, request, "roughness")[0] & MAX_SEED)
        return Stamp(**shape)
    raise NoSafePlace(request.id, rejections)


def _draws(seed: int, request: Request, purpose: int | str) -> tuple[int, ...]:
    text = f"{seed} {request.strate} {request.id} {purpose}"
    return struct.unpack_from("<3Q", hashlib.sha256(text.encode()).digest())
