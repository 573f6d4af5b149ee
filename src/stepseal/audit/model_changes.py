"""Loosenings in the classes, and in what each model is held to."""

from collections.abc import Iterator
from typing import Any

from stepseal.audit.versions import Commit, Listed, WorkingTree, matched_models
from stepseal.policy.looser import Loosening, is_looser, loosenings_in, path_of, rules_of
from stepseal.policy.sections.classes import GENERATED, IMPORTED, ClassEntry, Clips
from stepseal.policy.sections.models import ModelEntry, PackEntry
from stepseal.storage.patterns import matching_files

Typed = dict[str, Any]  # a part of pipeline.yaml, as it was typed

_CLIPS = rules_of(Clips)
_ENTRY = {**rules_of(PackEntry), **rules_of(ModelEntry)}  # type: ignore[dict-item]


def new_classes(then: Commit, now: WorkingTree) -> Typed:
    """They loosen nothing while they are empty, but a reviewer should see them."""
    return {name: new for name, new in _classes(now).items() if name not in _classes(then)}


def class_changes(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    for name, before in _classes(then).items():
        if after := _classes(now).get(name):
            members = (model.entry for model in now.models.values())
            has_spec = {"spec" in entry for entry in members if entry["class"] == name}
            # Some defaults differ for generated models. An empty class may get either kind.
            for generated in has_spec or (False, True):
                rules = rules_of(ClassEntry, GENERATED if generated else IMPORTED)
                yield from loosenings_in(f"classes.{name}", before, after, rules)


def model_changes(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    matches = list(matched_models(then, now))
    for name, old, new in matches:
        yield from _changed_model(then, now, f"models.{name}", old, new)
    known = {name for name, _, _ in matches}
    for name, new in now.models.items():
        if name not in known:
            yield from _new_model(then, now, f"models.{name}", new)
    # A model may leave for one that replaces it, since a reader compares the two.
    kept = {old.name for _, old, _ in matches}
    kept.update(new.entry["replaces"].get("model") for new in now.models.values())
    excluded = _excluded(now)
    for name, old in then.models.items():
        if name in kept:
            continue
        if old.origin in excluded:
            yield Loosening(f"packs: {old.origin}", "listed", "excluded")
        elif not old.entry.get("example"):
            yield Loosening(f"models.{name}", old.origin, None)


def _changed_model(
    then: Commit, now: WorkingTree, where: str, old: Listed, new: Listed
) -> Iterator[Loosening]:
    before, after = old.entry, new.entry
    moved = before["class"] != after["class"]
    if moved and _is_laxer(_class_of(then, old), _class_of(now, new), new):
        yield Loosening(f"{where}.class", before["class"], _named_class(then, now, new))
    if "spec" in before and "spec" not in after:
        yield Loosening(where, {"spec": old.origin}, {"source": new.origin})
    yield from loosenings_in(where, _respelt(before), _respelt(after), _ENTRY)
    if before.get("clips") or after.get("clips"):
        yield from loosenings_in(f"{where}.clips", _clips(then, old), _clips(now, new), _CLIPS)


def _new_model(then: Commit, now: WorkingTree, where: str, new: Listed) -> Iterator[Loosening]:
    """It must be held to as much as some class asked before, and to all that its own asks."""
    rules = _class_of(now, new)
    if new.entry["class"] in new_classes(then, now):
        known = list(_classes(then).values())
        alike = [old for old in known if old["kind"] == rules["kind"]]
        # The first of its kind is held against the others, less what only its kind has.
        own = {key: rules[key] for key in ("kind", "clips") if key in rules}
        peers = alike or [{k: v for k, v in old.items() if k != "clips"} | own for old in known]
        if peers and all(_is_laxer(peer, rules, new) for peer in peers):
            yield Loosening(f"{where}.class", None, _named_class(then, now, new))
    if typed := new.entry.get("clips"):
        of_class = rules.get("clips", {})
        # Where it sits is the model's to say, unless its class says so.
        place = {key: typed[key] for key in ("wearer", "socket") if key in typed}
        grip = {key: value for key, value in typed.get("grip", {}).items() if key != "radius"}
        allowed = place | of_class | {"grip": grip | of_class.get("grip", {})}
        yield from loosenings_in(f"{where}.clips", allowed, _clips(now, new), _CLIPS)


def _is_laxer(before: Typed, after: Typed, model: Listed) -> bool:
    defaults = GENERATED if "spec" in model.entry else IMPORTED
    return is_looser(before, after, rules_of(ClassEntry, defaults))


def _named_class(then: Commit, now: WorkingTree, model: Listed) -> str | Typed:
    """A new class comes with its rules, so that allowing it allows no looser ones."""
    name = model.entry["class"]
    return str(name) if name in _classes(then) else {name: _class_of(now, model)}


def _classes(version: Commit | WorkingTree) -> dict[str, Typed]:
    return dict(version.settings.get("classes", {}))


def _class_of(version: Commit | WorkingTree, model: Listed) -> Typed:
    return dict(version.settings.get("classes", {}).get(model.entry["class"], {}))


def _clips(version: Commit | WorkingTree, model: Listed) -> Typed:
    return dict(_class_of(version, model).get("clips", {}) | model.entry.get("clips", {}))


def _respelt(entry: Typed) -> Typed:
    return {"licence" if key == "license" else key: value for key, value in entry.items()}


def _excluded(now: WorkingTree) -> set[str]:
    patterns = (each for pack in now.settings.get("packs", []) for each in pack.get("exclude", []))
    return {path for pattern in patterns for path in matching_files(now.root, path_of(pattern))}
