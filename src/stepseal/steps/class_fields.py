"""Step 10: sockets, size, origin and the manifest's fields, by the class's rules."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from stepseal.geometry.signature import shape_signature
from stepseal.geometry.topology import joined
from stepseal.geometry.transforms import Floats, lengths
from stepseal.gltf import scene
from stepseal.gltf.animation import parents
from stepseal.gltf.asset import Asset, load
from stepseal.gltf.count import scene_nodes
from stepseal.gltf.sockets import find_sockets, missing_sockets
from stepseal.rules import size as size_rule
from stepseal.rules import z_up
from stepseal.rules.subject import Subject
from stepseal.steps.job import Job, Outcome

_SIDES = ("wide (x)", "high (y)", "deep (z)")
_ROUNDING = 1e-5  # what float32 and an exporter's matrices lose
_BASE_SLACK = 0.01  # of the diagonal


def run(job: Job) -> Outcome:
    asset, policy = load(job.bundle), job.policy
    drawn = scene.surfaces(asset, textures=False)
    low, high = scene.bounds(drawn)
    positions, triangles, _ = joined(drawn)
    sockets, origin = policy.get("sockets") or {}, policy.get("origin")
    return Outcome(
        numbers={
            "sockets": find_sockets(asset.document, sockets),
            "bounds": {"min": _rounded(low), "max": _rounded(high)},
            "shape": shape_signature(positions, triangles),
        },
        failures=[
            *missing_sockets(asset.document, sockets),
            *_size_faults(high - low, policy.get("size") or {}),
            *(_root_faults(asset) if origin else ()),
            *(_base_faults(low, high) if origin == "base" else ()),
            *_field_faults(policy.get("schema"), policy.get("fields") or {}),
        ],
        findings=Subject(asset, policy, drawn).findings("class_fields"),
    )


def _rounded(values: Floats) -> list[float]:
    return [round(value, 6) + 0 for value in values.tolist()]


def _size_faults(size: Floats, allowed: Mapping[str, list[float]]) -> Iterator[str]:
    """One line, since one wrong unit or axis puts several sides out."""
    if not (misfits := list(_misfits(size, allowed))):
        return
    keys = " and ".join(dict.fromkeys(f"size.{key}" for key, _ in misfits))
    units = [unit for unit, scale in size_rule.UNITS.items() if _fits(size * scale, allowed)]
    # Against one bound alone, some unit would fit whatever is a little out.
    is_far_out = not _fits(size / 5, allowed) and not _fits(size * 5, allowed)
    if _fits(size[[0, 2, 1]], allowed):
        fix = f"swapping y and z would fit, so it may be Z-up: {z_up.FIX}"
    elif units and is_far_out:
        fix = f"it may be {units[0]}, since scaling it by {size_rule.UNITS[units[0]]:g} would fit"
    else:
        fix = "check the export's units"
    yield f"the model is {'; it is '.join(text for _, text in misfits)}; {fix}, or change {keys}"


def _fits(size: Floats, allowed: Mapping[str, list[float]]) -> bool:
    return not any(_misfits(size, allowed))


def _misfits(size: Floats, allowed: Mapping[str, list[float]]) -> Iterator[tuple[str, str]]:
    for axis, (side, length) in enumerate(zip(_SIDES, size, strict=True)):
        for key, sign, word in (("min", -1, "least"), ("max", 1, "most")):
            if key in allowed and sign * (length - allowed[key][axis]) > _ROUNDING * length:
                limit = allowed[key][axis]
                yield key, f"{length:.6g} m {side}, and the class's {word} is {limit:g} m"


def _root_faults(asset: Asset) -> Iterator[str]:
    world, above = scene.world_matrices(asset), parents(asset)
    moved = [
        scene.part_name(asset, node)
        for node in scene_nodes(asset.document)
        if node not in above and np.abs(world[node] - np.eye(4)).max() > _ROUNDING
    ]
    if moved:
        others = f" (as are {len(moved) - 1:,} more)" if moved[1:] else ""
        yield (
            f"the root node {moved[0]} is moved, turned or scaled{others}; "
            "apply its transform before exporting"
        )


def _base_faults(low: Floats, high: Floats) -> Iterator[str]:
    slack = _BASE_SLACK * lengths(high - low)
    if abs(low[1]) > slack:
        side = "above" if low[1] > 0 else "below"
        yield f"the lowest point is {abs(low[1]):.4g} m {side} the origin; stand the model on y = 0"
    if (beside := max(*low[::2], *-high[::2])) > slack:
        yield f"the origin is {beside:.4g} m to the side of the model; move the model over it"


def _field_faults(schema: Mapping[str, Any] | None, fields: Mapping[str, Any]) -> list[str]:
    if not schema:
        return []
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    broken = "the class's `fields` is not a usable JSON Schema: {}; fix it in pipeline.yaml"
    if not isinstance(schema.get("$schema", ""), str):
        return [broken.format("$schema is not text")]
    kind = validators.validator_for(schema, default=Draft202012Validator)
    try:
        kind.check_schema(dict(schema))
        # With a registry of its own the library fetches nothing.
        errors = list(kind(schema, registry=Registry()).iter_errors(dict(fields)))
    except SchemaError as fault:
        return [broken.format(f"at {_path(fault)}, {fault.message}")]
    except Unresolvable as fault:
        return [broken.format(f"$ref {fault.ref} is not inside it, and nothing is fetched")]
    except re.error as fault:
        return [broken.format(f"a pattern is wrong ({fault})")]
    except RecursionError:
        return [broken.format("a $ref leads back to itself")]
    return sorted(
        f"{_path(error)}: {error.message}; fix the model's fields in pipeline.yaml"
        for error in errors
    )


def _path(error: Any) -> str:
    return ".".join(["fields", *map(str, error.absolute_path)])
