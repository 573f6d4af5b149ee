"""Buffer views and accessors: whether each fits where it says that it lies."""

from typing import Any

from stepseal.gltf.validate.report import shown
from stepseal.gltf.validate.rules import List, Number, Whole
from stepseal.gltf.validate.schema import INDEX_TARGET, VERTEX_TARGET
from stepseal.gltf.validate.state import (
    BYTE,
    COMPONENT_BYTES,
    COMPONENTS,
    FLOAT,
    SHORT,
    UINT,
    Json,
    Span,
    Validation,
)

VERTICES, INDICES, OTHER = "vertex attributes", "indices", "other data"

_TARGET_USES = {VERTEX_TARGET: VERTICES, INDEX_TARGET: INDICES}
_SIDES = {"MAT2": 2, "MAT3": 3, "MAT4": 4}


def _layout(shape: str, size: int) -> tuple[int, int]:
    """An element's bytes and its natural stride. A matrix pads each column to 4 bytes."""
    if shape not in _SIDES:
        return size * COMPONENTS[shape], size * COMPONENTS[shape]
    side = _SIDES[shape]
    column = (side * size + 3) // 4 * 4
    return column * (side - 1) + side * size, column * side


LAYOUTS: dict[tuple[Any, Any], tuple[int, int]] = {  # by type and component type
    (shape, kind): _layout(shape, size)
    for shape in COMPONENTS
    for kind, size in COMPONENT_BYTES.items()
}


class _Component(Whole):
    """A value that an integer component type can hold."""

    def __init__(self, kind: int) -> None:
        values = 256 ** COMPONENT_BYTES[kind]
        low = -values // 2 if kind in (BYTE, SHORT) else 0
        super().__init__(low, low + values - 1)

    def _within(self, value: float, pointer: str, model: Validation) -> float | None:
        if self.low <= value <= self.high:
            return value
        model.error("INVALID_GL_VALUE", pointer, f"the component type can't hold {shown(value)}")
        return None


_BOUNDS = {
    (shape, kind): List(Number() if kind == FLOAT else _Component(kind), COMPONENTS[shape])
    for shape, kind in LAYOUTS
}


def check_views(model: Validation) -> None:
    for index, view in enumerate(model.all("bufferViews")):
        if view.get("target"):
            model.view_uses[index] = _TARGET_USES[view["target"]]
        if view.get("byteStride"):
            _check_stride(model, view, f"/bufferViews/{index}/byteStride")
        available = model.at("buffers", view.get("buffer")).get("byteLength")
        end = (view.get("byteOffset") or 0) + (view.get("byteLength") or 1)
        if available and end > available:
            message = f"it ends at byte {shown(end)} of a buffer of {available}"
            model.error("BUFFER_VIEW_TOO_LONG", f"/bufferViews/{index}", message)


def _check_stride(model: Validation, view: Json, pointer: str) -> None:
    stride = view["byteStride"]
    if stride > (view.get("byteLength") or stride):
        message = f"a stride of {stride} exceeds the view's {view['byteLength']} bytes"
        model.error("BUFFER_VIEW_TOO_BIG_BYTE_STRIDE", pointer, message)
    if stride % 4:
        model.error("VALUE_MULTIPLE_OF", pointer, f"expected a multiple of 4, got {stride}")
    if view.get("target") == INDEX_TARGET:
        model.error("BUFFER_VIEW_INVALID_BYTE_STRIDE", pointer, "indices can't have a stride")


def check_accessors(model: Validation) -> None:
    views = model.all("bufferViews")
    bounded: dict[tuple[Any, Any], list[int]] = {}
    for index, accessor in enumerate(model.all("accessors")):
        types = accessor.get("type"), accessor.get("componentType")
        layout = LAYOUTS.get(types)
        view = accessor.get("bufferView")
        if layout is None:
            message = "its type or component type is none of glTF's"
            model.block("VALUE_NOT_IN_LIST", f"/accessors/{index}", message)
            accessor["min"] = accessor["max"] = None
            _check_start(model, accessor, types[1], f"/accessors/{index}")
        elif "min" in accessor or "max" in accessor:
            bounded.setdefault(types, []).append(index)
        if view is None or types[0] in _SIDES or "normalized" in accessor:
            _check_options(model, accessor, f"/accessors/{index}")
        if view is not None and layout and accessor.get("count"):
            _place(model, index, accessor, views[view], *layout)
        if accessor.get("sparse"):
            _check_sparse(model, accessor, f"/accessors/{index}/sparse")
    for kinds, indices in bounded.items():
        _read_bounds(model, _BOUNDS[kinds], indices)


def _check_options(model: Validation, accessor: Json, pointer: str) -> None:
    if "byteOffset" in accessor and "bufferView" not in accessor:
        model.error("UNSATISFIED_DEPENDENCY", f"{pointer}/byteOffset", "bufferView is missing")
    elif accessor.get("type") in _SIDES and (accessor.get("byteOffset") or 0) % 4:
        message = "matrices must start on a multiple of 4 bytes"
        model.error("ACCESSOR_MATRIX_ALIGNMENT", f"{pointer}/byteOffset", message)
    if accessor.get("normalized") and accessor.get("componentType") in (FLOAT, UINT):
        message = "only bytes and shorts can be normalized"
        model.error("ACCESSOR_NORMALIZED_INVALID", f"{pointer}/normalized", message)


def _read_bounds(model: Validation, rule: List, indices: list[int]) -> None:
    accessors = model.all("accessors")
    for key in ("min", "max"):
        having = [index for index in indices if key in accessors[index]]
        if having and not rule.all_fine([accessors[index][key] for index in having], model):
            for index in having:
                pointer = f"/accessors/{index}/{key}"
                accessors[index][key] = rule.read(accessors[index][key], pointer, model)


def _place(
    model: Validation, index: int, accessor: Json, view: Json, size: int, packed: int
) -> None:
    stride = view.get("byteStride") or packed
    if stride < size:
        message = f"elements of {size} bytes overlap at a stride of {stride}"
        model.error("ACCESSOR_SMALL_BYTESTRIDE", f"/accessors/{index}", message)
    length = stride * (accessor["count"] - 1) + size
    start = _start(model, accessor, accessor["componentType"], length, view, index)
    if start is not None and stride >= size and view.get("buffer") is not None:
        model.spans[index] = Span(view["buffer"], start, start + length, stride)


def _check_start(model: Validation, holder: Json, kind: int | None, pointer: str) -> None:
    """Elements of an unknown size must still start aligned, and not past the view's end."""
    view = model.at("bufferViews", holder.get("bufferView"))
    if kind is not None:
        last = (view.get("byteStride") or 0) * ((holder.get("count") or 1) - 1)
        _start(model, holder, kind, last, view, pointer)


def _start(
    model: Validation, holder: Json, kind: int, length: int, view: Json, where: int | str
) -> int | None:
    """Where in the buffer the holder's bytes start, if they are aligned and fit the view."""
    offset, base = holder.get("byteOffset", 0), view.get("byteOffset", 0)
    size, available = COMPONENT_BYTES[kind], view.get("byteLength")
    if offset is None or base is None or available is None:
        return None
    if not offset % size and not base % size and offset + length <= available:
        return base + offset
    pointer = f"/accessors/{where}" if isinstance(where, int) else where
    if offset % size:
        message = f"offset {offset} isn't a multiple of the component's {size} bytes"
        model.error("ACCESSOR_OFFSET_ALIGNMENT", pointer, message)
    if (base + offset) % size:
        message = f"byte {base + offset} of the buffer isn't a multiple of {size}"
        model.error("ACCESSOR_TOTAL_OFFSET_ALIGNMENT", pointer, message)
    if offset + length > available:
        message = f"it ends at byte {shown(offset + length)} of a buffer view of {available}"
        model.error("ACCESSOR_TOO_LONG", pointer, message)
    return None


def _check_sparse(model: Validation, accessor: Json, pointer: str) -> None:
    """Leaves each part's span in the part itself, under "span"."""
    sparse = accessor["sparse"]
    count, indices, values = sparse.get("count"), sparse.get("indices"), sparse.get("values")
    if not count or indices is None or values is None:
        accessor["sparse"] = None
        return
    if count > (accessor.get("count") or count):
        message = f"it replaces {shown(count)} of {accessor['count']} elements"
        model.error("ACCESSOR_SPARSE_COUNT_OUT_OF_RANGE", f"{pointer}/count", message)
    types: dict[str, tuple[Any, Any]] = {
        "indices": ("SCALAR", indices.get("componentType")),
        "values": (accessor.get("type"), accessor.get("componentType")),
    }
    for key, (shape, kind) in types.items():
        part, where = sparse[key], f"{pointer}/{key}"
        view = model.at("bufferViews", part.get("bufferView"))
        model.use_view(part.get("bufferView"), OTHER, where)
        if view.get("byteStride"):
            model.error("BUFFER_VIEW_INVALID_BYTE_STRIDE", where, "sparse data can't have a stride")
        if (shape, kind) not in LAYOUTS:
            model.block("VALUE_NOT_IN_LIST", where, "its component type is none of glTF's")
            _check_start(model, part, kind, where)
            continue
        size, stride = LAYOUTS[shape, kind]
        start = _start(
            model, part, kind, count * COMPONENTS[shape] * COMPONENT_BYTES[kind], view, where
        )
        length = stride * (count - 1) + size
        if start is not None and view.get("buffer") is not None:
            part["span"] = Span(view["buffer"], start, start + length, stride)
