"""A layout as canonical JSON (RFC 8785), and the identity of those bytes."""

import json
from collections import Counter
from dataclasses import asdict, fields
from typing import Any

import rfc8785

from kernels.stamps.placement import NoSafePlace
from kernels.stamps.records import VOCABULARY, Error, Layout, Refused, Stamp
from kernels.stamps.site_plan import broken_guard

FORMAT = 1


def to_json(layout: Layout) -> bytes:
    """With no stamps there are no stamp fields, so a bare terrain keeps its identity."""
    document: dict[str, Any] = {"format": FORMAT, "seed": layout.seed}
    if layout.stamps:
        records = [asdict(stamp) | {"bounds": stamp.bounds} for stamp in layout.stamps]
        document |= {"vocabulary": VOCABULARY, "stamps": records}
    return rfc8785.dumps(document)


def identity(layout: Layout) -> str:
    state = 0xCBF29CE484222325
    for byte in to_json(layout):
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return f"resolved-layout-v{FORMAT}-fnv64:{state:016x}"


def from_json(text: bytes | str) -> Layout:
    """Takes any spacing and key order. Bounds and guards are checked again, not trusted."""
    try:
        document = json.loads(text, object_pairs_hook=_without_repeats)
    except (ValueError, TypeError, RecursionError) as error:
        raise Refused(Error.DOCUMENT, f"the layout is not readable JSON: {error}") from None
    stamped = isinstance(document, dict) and "stamps" in document
    versions = {"format": FORMAT} | ({"vocabulary": VOCABULARY} if stamped else {})
    _expect_keys("the layout", document, {"seed", *versions, *(["stamps"] if stamped else [])})
    for key, version in versions.items():
        if type(document[key]) is not int or document[key] != version:
            raise Refused(Error.DOCUMENT, f"expected {key} {version}, got {document[key]!r}")
    records = document.get("stamps", [])
    if not isinstance(records, list):
        raise Refused(Error.DOCUMENT, "the layout's stamps must be a list")
    return Layout(document["seed"], tuple(map(_read_stamp, records)))


def _read_stamp(record: Any) -> Stamp:
    _expect_keys("a stamp", record, {"bounds", *(field.name for field in fields(Stamp))})
    bounds = record.pop("bounds")
    record.update({key: tuple(value) for key, value in record.items() if isinstance(value, list)})
    stamp = Stamp(**record)
    if bounds != (expected := [list(corner) for corner in stamp.bounds]):
        raise Refused(Error.DOCUMENT, f"{stamp.id}: expected bounds {expected}, got {bounds!r}")
    if guard := broken_guard(stamp.bounds, stamp.strate):
        raise NoSafePlace(stamp.id, Counter([guard]))
    return stamp


def _expect_keys(what: str, value: Any, keys: set[str]) -> None:
    if not isinstance(value, dict) or value.keys() != keys:
        raise Refused(Error.DOCUMENT, f"{what} must be an object of {', '.join(sorted(keys))}")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(unique := dict(pairs)) != len(pairs):
        raise ValueError("a key is given twice")
    return unique
