"""Holds a model to limits.py, before any of its data is decoded."""

from stepseal.gltf import limits
from stepseal.gltf.container import GltfError
from stepseal.gltf.count import INSTANCING, count_triangles, instance_count, scene_nodes
from stepseal.gltf.validate.accessors import LAYOUTS
from stepseal.gltf.validate.extensions import MESHOPT
from stepseal.gltf.validate.report import shown
from stepseal.gltf.validate.rules import whole
from stepseal.gltf.validate.state import Json, Validation, extension


def check_claimed_bytes(model: Validation) -> None:
    """A few bytes of JSON can claim any amount of zeros, or of data to be decompressed."""
    claims = [_bytes(each) for each in model.all("accessors") if "bufferView" not in each]
    for name in model.extensions.intersection(MESHOPT):
        for view in model.all("bufferViews"):
            if (packed := extension(view, name)) is not None:
                count, stride = (
                    abs(whole(packed.get(key)) or 0) for key in ("count", "byteStride")
                )
                claims.append(max(count * stride, view.get("byteLength") or 0))
    what = "bytes of compressed or all-zero data"
    hold(model, max(claims, default=0), limits.UNPACKED_BYTES, f"{what} in one piece")
    hold(model, sum(claims), limits.UNBACKED_BYTES, what)
    backed = sum([end - start for _, start, end, _ in model.spans.values()])
    hold(model, backed, limits.ACCESSOR_BYTES, "bytes of accessors")


def count_within_limits(model: Validation) -> None:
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
        hold(model, instances, limits.INSTANCES, "GPU instances")
    hold(model, max(triangles), limits.TRIANGLES, "triangles")
    if (parts := _drawn_parts(model)) > limits.PARTS:
        model.block(limits.LIMIT_EXCEEDED, "", _excess(parts, limits.PARTS, "parts to draw"))
    model.report.triangles = triangles


def _drawn_parts(model: Validation) -> int:
    accessors = model.all("accessors")
    nodes = (model.at("nodes", index) for index in scene_nodes(model.document))
    return sum(
        len(model.at("meshes", node["mesh"])["primitives"]) * instance_count(node, accessors)
        for node in nodes
        if "mesh" in node
    )


def _bytes(accessor: Json) -> int:
    layout = LAYOUTS.get((accessor.get("type"), accessor.get("componentType")), (1, 1))
    return layout[1] * (accessor.get("count") or 0)


def hold(model: Validation, amount: int, limit: int, what: str) -> None:
    if amount > limit:
        model.fatal(limits.LIMIT_EXCEEDED, "", _excess(amount, limit, what))


def _excess(amount: int, limit: int, what: str) -> str:
    found = f"{amount:,}" if amount < 10**18 else shown(amount)
    return f"the model has {found} {what}, and the limit is {limit:,}; split or simplify it"
