"""Placement and the JSON document."""

import json
from typing import Any

from kernels.stamps import document, landmarks, oracle
from kernels.stamps.placement import NoSafePlace, resolve
from kernels.stamps.records import Layout, Request
from stepseal.workload import require
from tasks.stamps.subjects import TRESPASSERS


def campaign(layout: Layout) -> dict[str, Any]:
    text, bare = document.to_json(layout), resolve(layout.seed)
    require(document.from_json(text) == layout, "the layout did not survive JSON")
    require(resolve(layout.seed, landmarks.demo()[::-1]) == layout, "the requests' order matters")
    for record in json.loads(text)["stamps"]:
        require(oracle.is_safe(record), f"the oracle finds {record['id']} unsafe")
    require(
        document.to_json(bare) == b'{"format":1,"seed":%d}' % layout.seed,
        "a layout with no stamps has stamp fields",
    )
    for guard, request in TRESPASSERS.items():
        refused = _rejections(layout.seed, request)
        require(refused == {guard: 512}, f"the {guard} guard let a trespasser by")
    return {
        "identity": document.identity(layout),
        "identity_without_stamps": document.identity(bare),
        "stamps": len(layout.stamps),
        "guards_that_refused": list(TRESPASSERS),
    }


def _rejections(seed: int, request: Request) -> dict[str, int]:
    try:
        resolve(seed, [request])
    except NoSafePlace as refusal:
        return dict(refusal.rejections)
    return {}
