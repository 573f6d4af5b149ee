"""One call on a kit, inside a worker or inside Blender. Calls and replies are plain JSON."""

import faulthandler
import json
import os
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from stepseal.errors import StepsealError
from stepseal.generate.explain import explain
from stepseal.generate.sandbox import sandboxed
from stepseal.generate.values import base_name, flattened, knob_values, nested_values, spec_faults
from stepseal.kit import Model, Shape
from stepseal.kit._knobs import Knob, fault_of

Json = dict[str, Any]

# Names in the call's scratch folder.
COPY, OUTPUT, STACK, VALUES = "project", "made", "stack.txt", "values.json"


def ready() -> None:
    """Called before each call, so that starting the worker counts against no kit's time."""


def run_kit(call: Json) -> Json:
    """Describes the kit, and builds if there is a spec. The reply has `description` or `error`."""
    copy = os.path.join(call["scratch"], COPY)
    with open(os.path.join(call["scratch"], STACK), "wb") as stack:
        # If this process dies or is killed, the parent learns the kit's line from this file.
        faulthandler.enable(stack, all_threads=False)
        faulthandler.dump_traceback_later(call["timeout"] * 0.9, file=stack)
        try:
            with sandboxed(copy, call["kit"], call["files"]) as finder:
                if call["blender"]:
                    _reset_blender()
                return {"description": _work(finder.import_kit(), call)}
        except BaseException as error:
            return {"error": explain(error, call["kit"], call["files"])}
        finally:
            faulthandler.cancel_dump_traceback_later()
            faulthandler.disable()


def _work(kit: ModuleType, call: Json) -> Json:
    description = _describe(kit)
    spec = call["spec"]
    if spec is None:
        return description
    if faults := spec_faults(description, spec):
        raise StepsealError(faults[0])
    base = getattr(kit, "BASES", {}).get(base_name(description, spec), {})
    values = nested_values(description, base, knob_values(description, spec))
    output = os.path.join(call["scratch"], OUTPUT, "model.glb")
    if hasattr(kit, "COMMAND"):
        _write(os.path.join(call["scratch"], VALUES), _as_json(values))
        return description
    made = kit.build(values)
    if isinstance(made, Model):
        _write(output, made.glb())
    elif isinstance(made, bytes | bytearray):
        _write(output, bytes(made))
    elif call["blender"] and not isinstance(made, Shape):
        from stepseal.generate.blender_export import export_scene

        export_scene(output, getattr(kit, "EXPORT", {}))
    else:
        fix = "add it to a Model with model.part(name, shape), and return that"
        if not isinstance(made, Shape):
            fix = "return a stepseal.kit.Model, or the bytes of a .glb file"
        raise StepsealError(
            f"build returned {'nothing' if made is None else type(made).__name__}; {fix}"
        )
    return description


def _as_json(values: Json) -> bytes:
    try:
        return json.dumps(values, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise StepsealError(f"a command's BASES must be plain JSON values: {error}") from None


def _write(path: str, data: bytes) -> None:
    with open(path, "wb") as file:
        file.write(data)


def _describe(kit: ModuleType) -> Json:
    schema = getattr(kit, "SCHEMA", None)
    if not isinstance(schema, list | tuple) or not all(isinstance(k, Knob) for k in schema):
        raise StepsealError(
            "a kit needs SCHEMA, a list of knobs made with num, whole, choice, switch and seed; "
            "if this file is a helper, start its name with _"
        )
    if not hasattr(kit, "COMMAND") and not callable(getattr(kit, "build", None)):
        raise StepsealError("a kit needs a function build(values), or a COMMAND")
    version, bases = getattr(kit, "SCHEMA_VERSION", 1), getattr(kit, "BASES", {})
    if type(version) is not int or version < 1:
        raise StepsealError("SCHEMA_VERSION must be a whole number, from 1")
    if not _is_table(bases) or not all(_is_table(base) for base in bases.values()):
        raise StepsealError("BASES must give each base's name a dictionary of values")
    knobs = [dict(knob.facts) for knob in schema]
    _check_together(knobs)
    return {
        "about": (kit.__doc__ or "").strip().split("\n")[0],
        "schema": version,
        "knobs": knobs,
        "bases": {name: _base_values(name, base, knobs) for name, base in bases.items()},
    }


def _is_table(value: Any) -> bool:
    return isinstance(value, Mapping) and all(isinstance(key, str) for key in value)


def _check_together(knobs: list[Json]) -> None:
    keys = [knob["key"] for knob in knobs]
    options = {knob["key"]: knob["options"] for knob in knobs if knob["kind"] == "choice"}
    for knob in knobs:
        key = knob["key"]
        if sum(f"{other}.".startswith(f"{key}.") for other in keys) > 1:
            raise StepsealError(f"more than one knob sets {key}; give each its own key")
        for choice, rows in knob.get("within", {}).items():
            if unknown := [option for option in rows if option not in options.get(choice, ())]:
                raise StepsealError(
                    f"{key} has a range within {choice} {unknown[0]}, "
                    "but no choice knob has that key and option"
                )


def _base_values(name: str, base: Mapping[str, Any], knobs: list[Json]) -> Json:
    values = {knob["key"]: knob["default"] for knob in knobs}
    values.update([(key, value) for key, value in flattened(base, values) if key in values])
    for knob in knobs:
        # Only the kind of value: a range is judged with the spec's choices.
        if fault := fault_of(knob, values, ranges=False):
            raise StepsealError(f"in the base {name}, {fault}")
    return values


def _reset_blender() -> None:
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
