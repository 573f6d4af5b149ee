"""Accessors' elements as arrays, with many small accessors joined into one batch."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from stepseal.gltf.validate.accessors import LAYOUTS
from stepseal.gltf.validate.state import (
    BYTE,
    COMPONENTS,
    FLOAT,
    SHORT,
    UBYTE,
    UINT,
    USHORT,
    Span,
    Validation,
)

DTYPES = {BYTE: "i1", UBYTE: "u1", SHORT: "<i2", USHORT: "<u2", UINT: "<u4", FLOAT: "<f4"}

_BATCH_BYTES = 1 << 20


class Batch:
    """The elements of accessors of one format, end to end: a row each."""

    def __init__(self, model: Validation, members: list[int], rows: np.ndarray) -> None:
        self.model, self.members, self.rows = model, members, rows
        accessors = model.all("accessors")
        self.accessors = [accessors[index] for index in members]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.array([accessor["count"] for accessor in self.accessors])

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.counts) - self.counts

    def flag(self, wrong: np.ndarray, code: str, cause: str) -> None:
        """One error for each accessor with a wrong element. `wrong` has a row an element."""
        if not wrong.any():
            return
        wrong = by_row(wrong)
        for member in np.flatnonzero(np.logical_or.reduceat(wrong, self.starts)):
            start = self.starts[member]
            own = wrong[start : start + self.counts[member]]
            first = int(own.argmax())
            pointer = f"/accessors/{self.members[member]}"
            self.model.error(code, pointer, describe(self.rows[start + first], first, own, cause))


def by_row(wrong: np.ndarray) -> np.ndarray:
    return np.asarray(wrong.reshape(len(wrong), -1).any(axis=1))


def describe(row: np.ndarray, position: int, wrong: np.ndarray, cause: str) -> str:
    # The fewest digits that still tell a stored number from its neighbours.
    if row.dtype.kind == "f" and np.array_equal(single := row.astype(np.float32), row):
        row = single
    values = ", ".join(str(value).removesuffix(".0") for value in row)
    others = int(wrong.sum()) - 1
    return f"element {position} ({values}) {cause}" + f"; so do {others:,} more" * (others > 0)


def as_fractions(rows: np.ndarray) -> np.ndarray:
    """Doubles, with integers read as normalized."""
    if rows.dtype.kind == "f":
        return rows.astype(np.float64)
    return np.maximum(rows / np.iinfo(rows.dtype).max, -1)


def batches(model: Validation) -> Iterator[tuple[Batch, tuple[str, ...]]]:
    """Every accessor that has data, with the names of the rules for its values."""
    groups: dict[tuple[str, int, tuple[str, ...]], list[int]] = {}
    for index, accessor in enumerate(model.all("accessors")):
        rules = model.value_rules.get(index, ())
        if "sparse" not in accessor:
            if index in model.spans:
                key = accessor["type"], accessor["componentType"], rules
                groups.setdefault(key, []).append(index)
        elif (rows := read_rows(model, index)) is not None:
            yield Batch(model, [index], rows), rules
    for (shape, kind, rules), indices in groups.items():
        for batch in _joined(model, shape, kind, indices):
            yield batch, rules


def _joined(model: Validation, shape: str, kind: int, indices: list[int]) -> Iterator[Batch]:
    dtype = np.dtype(DTYPES[kind])
    width = COMPONENTS[shape]
    packed = width * dtype.itemsize
    spans, buffers = model.spans, model.buffers
    members: list[int] = []
    pieces: list[memoryview] = []
    held = 0
    for index in indices:
        buffer, start, end, stride = span = spans[index]
        data = buffers.get(buffer)
        if data is None or end > len(data):
            continue
        if stride != packed or LAYOUTS[shape, kind][0] != packed or end - start > _BATCH_BYTES:
            yield Batch(model, [index], _rows(data, span, shape, kind))
            continue
        members.append(index)
        pieces.append(data[start:end])
        held += end - start
        if held > _BATCH_BYTES:
            yield Batch(model, members, np.frombuffer(b"".join(pieces), dtype).reshape(-1, width))
            members, pieces, held = [], [], 0
    if members:
        yield Batch(model, members, np.frombuffer(b"".join(pieces), dtype).reshape(-1, width))


def read_rows(model: Validation, index: int) -> np.ndarray | None:
    """One accessor, with its sparse values in place. None if it has no data that can be read."""
    accessor = model.at("accessors", index)
    shape, kind, count = (accessor.get(key) for key in ("type", "componentType", "count"))
    if (shape, kind) not in LAYOUTS or not count:
        return None
    shape, kind = accessor["type"], accessor["componentType"]
    rows = _read(model, model.spans.get(index), shape, kind)
    sparse = accessor.get("sparse")
    if not sparse:
        return rows
    places = sparse_places(model, index)
    values = _read(model, sparse["values"].get("span"), shape, kind)
    if places is None or values is None or ("bufferView" in accessor and rows is None):
        return None
    if places.max() >= count or (places[1:] <= places[:-1]).any():
        return None
    rows = np.zeros((count, values.shape[1]), values.dtype) if rows is None else rows.copy()
    rows[places] = values
    return rows


def sparse_places(model: Validation, index: int) -> np.ndarray | None:
    indices = model.at("accessors", index)["sparse"]["indices"]
    rows = _read(model, indices.get("span"), "SCALAR", indices.get("componentType"))
    return None if rows is None else rows[:, 0].astype(np.int64)


def _read(model: Validation, span: Span | None, shape: str, kind: int) -> np.ndarray | None:
    data = model.buffers.get(span.buffer) if span else None
    if span is None or data is None or span.end > len(data):
        return None
    return _rows(data, span, shape, kind)


def _rows(data: memoryview, span: Span, shape: str, kind: int) -> np.ndarray:
    dtype = np.dtype(DTYPES[kind])
    size, padded = LAYOUTS[shape, kind]
    count = (span.end - span.start - size) // span.stride + 1
    columns = int(shape[3]) if shape.startswith("MAT") else 1
    layout = (count, columns, COMPONENTS[shape] // columns)
    strides = (span.stride, padded // columns, dtype.itemsize)
    return np.ndarray(layout, dtype, data, span.start, strides).reshape(count, -1)
