"""Fixes the validator's errors that have one safe fix, and changes nothing else.

A fix is a function that edits a `Draft`, listed here with the codes that it is for. `structure`
edits the JSON, `values` and `skinning` the numbers in the buffers, and `bounds` what the JSON says
of those. A fix is kept only if the validator then finds fewer of its errors.
"""

from collections.abc import Callable
from typing import NamedTuple

from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import GltfError
from stepseal.gltf.faults import reading
from stepseal.gltf.repair import bounds, skinning, structure, values
from stepseal.gltf.repair.draft import Draft
from stepseal.gltf.validate import Issue, Report, validate


class Fix(NamedTuple):
    done: str
    apply: Callable[[Draft, list[Issue]], None]
    codes: tuple[str, ...]


class Repair(NamedTuple):
    bundle: Bundle
    report: Report  # on that bundle
    fixed: list[str]  # the codes that it no longer has
    done: list[str]  # in words


def _fix(done: str, apply: Callable[[Draft, list[Issue]], None], *codes: str) -> Fix:
    return Fix(done, apply, codes)


FIXES = (
    _fix("removed the byte-order mark", structure.byte_order_mark, "INVALID_JSON"),
    _fix("removed empty lists", structure.empty_lists, "EMPTY_ENTITY"),
    _fix("removed properties that were null", structure.nulls, "TYPE_MISMATCH"),
    _fix(
        "listed each extension in use, once",
        structure.extension_lists,
        "DUPLICATE_ELEMENTS",
        "UNDECLARED_EXTENSION",
        "UNUSED_EXTENSION_REQUIRED",
    ),
    _fix("corrected an image's declared type", structure.image_types, "IMAGE_MIME_TYPE_INVALID"),
    _fix("removed a skin's wrong `skeleton` hint", structure.skeletons, "SKIN_SKELETON_INVALID"),
    _fix("normalised nodes' rotations", structure.rotations, "ROTATION_NON_UNIT"),
    _fix("rounded factors into their range", structure.factors, "VALUE_NOT_IN_RANGE"),
    _fix("rounded vertex colours into 0 to 1", values.colours, "ACCESSOR_NON_CLAMPED"),
    _fix("normalised normals and tangents", values.directions, "ACCESSOR_VECTOR3_NON_UNIT"),
    _fix("rounded tangents' signs to 1 or -1", values.tangent_signs, "ACCESSOR_INVALID_SIGN"),
    _fix(
        "normalised clips' rotations",
        values.rotations,
        "ACCESSOR_ANIMATION_SAMPLER_OUTPUT_NON_NORMALIZED_QUATERNION",
    ),
    _fix("rounded first keys' times to 0", values.times, "ACCESSOR_ANIMATION_INPUT_NEGATIVE"),
    _fix("rounded the last row of bind matrices", skinning.binds, "ACCESSOR_INVALID_IBM"),
    _fix(
        "made each vertex name its joints once, with weights that add up to 1",
        skinning.influences,
        "ACCESSOR_JOINTS_INDEX_DUPLICATE",
        "ACCESSOR_JOINTS_INDEX_OOB",
        "ACCESSOR_WEIGHTS_NEGATIVE",
        "ACCESSOR_WEIGHTS_NON_NORMALIZED",
    ),
    _fix(
        "measured accessors' bounds again",
        bounds.measure,
        "ACCESSOR_MIN_MISMATCH",
        "ACCESSOR_MAX_MISMATCH",
        "ACCESSOR_ELEMENT_OUT_OF_MIN_BOUND",
        "ACCESSOR_ELEMENT_OUT_OF_MAX_BOUND",
        "MESH_PRIMITIVE_POSITION_ACCESSOR_WITHOUT_BOUNDS",
        "ANIMATION_SAMPLER_INPUT_ACCESSOR_WITHOUT_BOUNDS",
    ),
)
_MOST_ROUNDS = 20  # the validator stops at its limit of errors, and one error can hide another


def repair(bundle: Bundle) -> Repair:
    """A valid model, or one with no safe fix, comes back as it is."""
    report = validate(bundle)
    seen: dict[str, None] = {}
    done: dict[str, None] = {}
    for _ in range(_MOST_ROUNDS):
        before = bundle
        for fix in FIXES:
            seen |= dict.fromkeys(issue.code for issue in report.errors)
            if better := _tried(fix, bundle, report):
                bundle, report = better, validate(better)
                done[fix.done] = None
        if bundle is before:
            break
    left = {issue.code for issue in report.errors}
    return Repair(bundle, report, [code for code in seen if code not in left], list(done))


def _tried(fix: Fix, bundle: Bundle, report: Report) -> Bundle | None:
    if not (issues := [issue for issue in report.errors if issue.code in fix.codes]):
        return None
    try:
        with reading(bundle.entry, "the model"):
            draft = Draft(bundle)
            fix.apply(draft, issues)
            changed = draft.bundle()
    except GltfError:
        return None  # too malformed for this fix, and the validator says how
    return None if set(issues) <= set(validate(changed).errors) else changed
