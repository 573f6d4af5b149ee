"""Validation of glTF 2.0, with the verdicts and codes of the Khronos validator."""

from contextlib import suppress
from functools import lru_cache

from stepseal.gltf import container, limits
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import Chunks, GltfError
from stepseal.gltf.references import references
from stepseal.gltf.validate import accessors, materials, sizes
from stepseal.gltf.validate.animations import check_animations
from stepseal.gltf.validate.meshes import check_meshes
from stepseal.gltf.validate.nodes import check_nodes
from stepseal.gltf.validate.report import Issue, Report, Stop
from stepseal.gltf.validate.resources import Reader, check_resources
from stepseal.gltf.validate.schema import read_document
from stepseal.gltf.validate.state import Validation

__all__ = ["Issue", "Report", "validate", "validate_bytes"]

_STRUCTURE = (
    read_document,
    accessors.check_views,
    accessors.check_accessors,
    sizes.check_claimed_bytes,
    materials.check_materials,
    materials.check_cameras,
    materials.check_lights,
    check_meshes,
    check_nodes,
    check_animations,
)


@lru_cache(maxsize=2)
def validate(bundle: Bundle) -> Report:
    """The report is shared between callers: don't change it."""
    return validate_bytes(bundle.data, bundle.entry, bundle.read)


def validate_bytes(data: bytes | memoryview, filename: str, read: Reader) -> Report:
    """`read` gives the bytes of a file that the model names. It is never given a URL."""
    chunks = container.split(data, filename)
    report = Report(
        errors=[Issue(fault.code, str(fault)) for fault in chunks.faults],
        warnings=[Issue(remark.code, str(remark)) for remark in chunks.remarks],
    )
    if chunks.text is None:
        return report
    try:
        document = container.parse_json(chunks.text)
        if limits.too_deep(chunks.text):
            raise container.too_deep_error()
    except GltfError as error:
        report.errors.append(Issue(error.code, str(error)))
        return report
    with suppress(GltfError):  # the schema reports it
        report.references = references(document)
    with suppress(Stop):
        _check(Validation(document, report), chunks, read)
    if not report.valid:
        report.triangles = None
    return report


def _check(model: Validation, chunks: Chunks, read: Reader) -> None:
    for check in _STRUCTURE:
        check(model)
    check_resources(model, chunks, read)
    if model.report.valid:
        sizes.count_within_limits(model)
    if model.buffers and model.all("accessors"):
        from stepseal.gltf.validate.values import check_values  # the only part that needs numpy

        check_values(model)
