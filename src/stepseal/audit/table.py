"""Which way is looser, for each key of pipeline.yaml."""

from typing import Any

from stepseal.audit.rules import (
    ANY,
    Entity,
    Rule,
    changed,
    changed_from,
    changed_once_set,
    each,
    gained,
    harmless,
    loosenings_in,
    lost,
    lowered,
    narrowed,
    raised,
    switched_off,
    switched_on,
    unpinned,
    weaker,
    widened,
)
from stepseal.audit.states import path_of
from stepseal.pipeline.names import STEP_NAMES
from stepseal.policy.project import Engine, ModelClass, Project
from stepseal.storage.paths import is_within

_RANGE = {"min": lowered(), "max": raised()}
_USUAL_LODS = ModelClass("", "", 0, 0).lods


def _leaves_models_out(before: str | None, after: str | None) -> bool:
    old, new = (path_of(folder or Project.install_to) for folder in (before, after))
    return not is_within(old, new)


def _narrower_game(before: str | None, after: str | None) -> bool:
    return before is not None and (after is None or _leaves_models_out(before, after))


def _other_credits(before: str | None, after: str | None) -> bool:
    return path_of(before or Project.credits) != path_of(after or Project.credits)


def _weaker_engine(before: Any, after: Any) -> bool:
    if not before or before["kind"] == "builtin":
        return False
    rules = {"command": _other_command, "version": unpinned, "timeout": raised(Engine.timeout)}
    return _any_looser(before, after, rules)


def _other_command(before: Any, after: Any) -> bool:
    old, new = ([c] if isinstance(c, str) else c for c in (before or "godot", after or "godot"))
    return bool(old != new)


def _fewer_sockets(before: Any, after: Any) -> bool:
    old, new = (
        typed if isinstance(typed, dict) else {name: {} for name in typed or ()}
        for typed in (before, after)
    )
    return _any_looser(old, new, {ANY: Entity(aliases=gained, or_origin=switched_on)})


def _heavier_lods(before: Any, after: Any) -> bool:
    old, new = before or _USUAL_LODS, after or _USUAL_LODS
    return len(new) < len(old) or any(map(raised(), old, new))


def _own_check(check: dict[str, Any]) -> tuple[object, str]:
    step = check["step"]
    return STEP_NAMES.index(step) + 1 if step in STEP_NAMES else step, path_of(check["file"])


def _raised_or_left_to_default(before: Any, after: Any) -> bool:
    """Where the default depends on the model, only a 0 is sure to be as strict."""
    return bool(after != 0) if None in (before, after) else bool(after > before)


def _looser_schema(before: Any, after: Any) -> bool:
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return before not in (None, True, {}) and after is not False
    # Under these, naming one more property lets it in, or frees it from a rule.
    closed = {"additionalProperties", "unevaluatedProperties"} & before.keys()
    properties = {ANY: lambda old, new: bool(closed) if old is None else _looser_schema(old, new)}
    try:
        return _any_looser(before, after, _SCHEMA | {"properties": properties})
    except (TypeError, AttributeError):
        return True  # it is no valid schema, which step 10 will say


def _any_looser(before: Any, after: Any, rule: Rule) -> bool:
    return any(loosenings_in("", before, after, rule))


_SCHEMA: dict[str, Rule] = {
    **dict.fromkeys(("title", "description", "examples", "default", "$comment"), harmless),
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems"), lowered()),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems"), raised()),
    **dict.fromkeys(("type", "pattern", "const"), changed_once_set),
    **dict.fromkeys(("items", "additionalProperties"), _looser_schema),
    "required": lost(),
    "enum": widened,
}

CLIPS = {
    "wearer": changed,
    "socket": changed,
    "animations": narrowed(),
    "grip": {"radius": _raised_or_left_to_default},
    "leave_out": gained,
    "depth": _raised_or_left_to_default,
}


def class_rules(generated: bool, imported: bool) -> dict[str, Rule]:
    """The defaults of `geometry` and `gaps` depend on which models the class holds."""
    defaults = ["rewrite"] * generated + ["keep"] * imported
    return {
        "kind": changed,
        "triangles": {"target": raised(), "cap": raised()},
        "geometry": lambda before, after: any(
            (before or default, after or default) == ("rewrite", "keep") for default in defaults
        ),
        "gaps": {
            ANY: lambda before, after: (
                (generated and raised(0)(before, after)) or (imported and raised()(before, after))
            )
        },
        "clips": CLIPS,
        "carve": {"hidden_share": raised(), "max_error": raised(0.02), "protect": lost()},
        "limits": {
            **dict.fromkeys(("file_size", "materials", "textures", "nodes"), raised()),
            **dict.fromkeys(("primitives", "texture_size", "non_manifold_edges"), raised()),
            "power_of_two": switched_off,
            "uv_range": _RANGE,
            "texel_density": _RANGE,
        },
        "snap": switched_on,
        "sockets": _fewer_sockets,
        "size": {"min": each(lowered()), "max": each(raised())},
        "origin": weaker(None, "clean", "base"),
        "fields": _looser_schema,
        "lods": _heavier_lods,
        "checks": lost(_own_check),
    }


_COMMAND: dict[str, Rule] = {
    "run": changed,
    "env": changed_from({}),
    "expect": changed_once_set,
    "forbid": lambda before, after: before is not None and not f"{after}".startswith(f"{before}|"),
}

CHECK = Entity(
    **_COMMAND,
    inputs=lambda before, after: narrowed(path_of)(before, after or None),
    outputs=lost(path_of),
    timeout=raised(3600),
    **dict.fromkeys(("needs", "alone", "hint", "example"), harmless),
)

_CLAIM = Entity(
    baseline=changed,
    candidate=changed_from({}),
    sizes={ANY: lost()},
    pairs=lowered(5),
    min_speedup=lowered(),
    max_slowdown=raised(),
    same_results=lambda before, after: before is not False and after is not True,
)

_WORKLOAD = Entity(
    **_COMMAND,
    inputs=lost(path_of),
    cases={ANY: lost()},
    vary={ANY: lost()},
    prepare=changed,
    timeout=raised(600),
    parallel=harmless,
    tools={ANY: Entity(run=changed, version=unpinned)},
    controls={ANY: Entity(_COMMAND)},
    draw=Entity(
        count=lowered(3), ranges={ANY: Entity(min=raised(), max=lowered(), decimals=lowered(0))}
    ),
    captures=lost(),
    capture_limit=raised(300_000),
    speed={ANY: _CLAIM},
)

# The keys that are harmless here and have a remark are compared in changes.py.
SETTINGS: dict[str, Rule] = {
    "format": harmless,
    "install_to": _leaves_models_out,
    "game_dir": _narrower_game,
    "work_dir": harmless,
    "kits": harmless,
    "credits": _other_credits,
    "engine": _weaker_engine,
    "classes": harmless,  # with the models that each holds
    "models": harmless,  # model by model
    "packs": harmless,  # model by model
    "tiers": harmless,  # check by check, since one may move
    "guard": lost(path_of),  # and a first list against the default
    "workloads": {ANY: _WORKLOAD},
    "reviews": {
        "signed": lost(),
        "by_person": lambda before, after: lost()(before, [*(after or ()), 19]),
        "owners": widened,
        "allowed_signers": harmless,  # key by key
    },
    "cache": lambda before, after: bool(after),
}
