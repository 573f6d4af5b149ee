"""Holds a model to limits.py, before any of its data is decoded."""

from stepseal.gltf import limits
from stepseal.gltf.container import GltfError
from stepseal.gltf.count import INSTANCING, count_triangles, instance_count
from stepseal.gltf.validate.accessors import LAYOUTS
from stepseal.gltf.validate.extensions import MESHOPT
from stepseal.gltf.validate.model import Json, Model, extension
from stepseal.gltf.validate.report import shown
from stepseal.gltf.validate.rules import whole
from stepseal.gltf.validate.schema import LISTS


def check_list_lengths(model: Model) -> None:
    for kind in LISTS:
        if isinstance(items := model.document.get(kind), list):
            _hold(model, len(items), limits.OBJECTS, kind)


def check_claimed_bytes(model: Model) -> None:
    """A few bytes of JSON can claim any amount of zeros, or of data to be decompressed."""
    accessors = model.all("accessors")
    unbacked = sum(_bytes(accessor) for accessor in accessors if "bufferView" not in accessor)
    for name in model.extensions.intersection(MESHOPT):
        for view in model.all("bufferViews"):
            if (packed := extension(view, name)) is not None:
                count, stride = (
                    abs(whole(packed.get(key)) or 0) for key in ("count", "byteStride")
                )
                unbacked += max(count * stride, view.get("byteLength") or 0)
    _hold(model, unbacked, limits.UNBACKED_BYTES, "bytes of compressed or all-zero data")
    backed = sum([end - start for _, start, end, _ in model.spans.values()])
    _hold(model, backed, limits.ACCESSOR_BYTES, "bytes of accessors")


def count_within_limits(model: Model) -> None:
    """For a model without errors. Only its GPU instancing can still be malformed."""
    try:
        triangles = count_triangles(model.document)
    except GltfError:
        for node in model.all("nodes"):
            (node.get("extensions") or {}).pop(INSTANCING, None)
        model.block("INVALID_INSTANCING", "/nodes", "the instances can't be counted")
        triangles = count_triangles(model.document)
    if INSTANCING in model.extensions and not model.report.blockers:
        accessors = model.all("accessors")
        nodes = [node for node in model.all("nodes") if extension(node, INSTANCING)]
        instances = sum(instance_count(node, accessors) for node in nodes)
        _hold(model, instances, limits.INSTANCES, "GPU instances")
    _hold(model, max(triangles), limits.TRIANGLES, "triangles")
    model.report.triangles = triangles


def _bytes(accessor: Json) -> int:
    layout = LAYOUTS.get((accessor.get("type"), accessor.get("componentType")), (1, 1))  # type: ignore[arg-type]
    return layout[1] * (accessor.get("count") or 0)


def _hold(model: Model, amount: int, limit: int, what: str) -> None:
    if amount > limit:
        found = f"{amount:,}" if amount < 10**18 else shown(amount)
        message = f"the model has {found} {what}, and the limit is {limit:,}; split or simplify it"
        model.fatal(limits.LIMIT_EXCEEDED, "", message)
