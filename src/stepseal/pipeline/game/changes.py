"""What a new version adds, loses and resizes, and which import settings differ.

Names come from what step 15 saw in the engine, if one engine imported both versions. Otherwise
both are forecast from their files, so that like is always held against like.
"""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, TypedDict

from stepseal.engines.godot.game import RES
from stepseal.engines.godot.settings import SEPARATOR, is_override, label
from stepseal.errors import StepsealError
from stepseal.gltf.container import document_in
from stepseal.gltf.sockets import ORIGIN
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.game.as_imported import ROOT_SCALE, names_today
from stepseal.pipeline.game.imports import import_settings
from stepseal.pipeline.game.old_files import old_bytes
from stepseal.pipeline.game.versions import Version, version_of
from stepseal.records.entry import PASSED, Json
from stepseal.records.record import Record
from stepseal.storage.digests import digest_json
from stepseal.storage.paths import is_within
from stepseal.wording import listing

# The lists in a scene, and what one item of each is called.
KINDS = {
    "clips": "clip",
    "nodes": "node",
    "bones": "bone",
    "sockets": "socket",
    "morphs": "morph target",
    "materials": "material",
}
_SAME_SIZE = 0.01  # of the longest side


class Change(TypedDict):
    """Part of the `numbers` of steps 13 and 14."""

    old: str  # what the old version is called
    digest: str  # of its files
    replaced: bool  # whether it is what `replaces` names, and not the model's own old version
    same_bytes: bool
    known: bool  # whether its names could be learnt
    lost: dict[str, list[str]]
    added: dict[str, list[str]]
    settings: dict[str, list[str | None]]  # before and after; None is the default
    sizes: list[list[float] | None]  # before and after, in metres


def change_from(
    old: Version, facts: Facts, *, replaced: bool = False, imported: bool = False
) -> Change:
    """With `imported`, it also takes in what step 15 recorded of the new version."""
    new = version_of(facts.folder, facts.record)
    same_bytes = new is not None and sorted(new.files.values()) == sorted(old.files.values())
    before, after = import_of(old.record), import_of(facts.record) if imported else None
    if same_bytes and before is None:
        before = recorded(facts.record, "installed_import")
    scenes: tuple[Json | None, Json | None] = ({}, {})
    if before and after and before["engine"] == after["engine"]:
        scenes = before["scene"], after["scene"]
    elif not same_bytes:
        scenes = _old_forecast(old, facts), _forecast(facts.document)
    is_same_scene = scenes[0] == scenes[1]
    lost, added = ({}, {}) if is_same_scene else (_missing(*scenes), _missing(*reversed(scenes)))
    if not same_bytes and (sockets := _lost_sockets(old, facts)):
        lost["sockets"] = sockets
    sizes = [_size(old.record) or _size_of(old.scene), _size(facts.record)]
    settings = {}
    if before and after:
        sizes = [_size_of(before["scene"]), _size_of(after["scene"])]
        if any(before[key] != after[key] for key in ("result", "engine")) or not same_bytes:
            settings = _differences(before["settings"], after["settings"])
    if imported and not replaced and (since := _since_adoption(old, facts)):
        assert old.legacy
        settings |= since
        lost |= _missing(old.legacy.imported or old.scene, names_today(facts))
        scale = float((old.legacy.settings or {}).get(ROOT_SCALE, 1))
        was = [side * scale for side in _size(facts.record) or ()] if same_bytes else None
        sizes = [was or None, _size_of(after and after["scene"])]
    return Change(
        old=old.name,
        digest=old.digest,
        replaced=replaced,
        same_bytes=same_bytes,
        known=scenes[0] is not None,
        lost=lost,
        added=added,
        settings=settings,
        sizes=sizes,
    )


def _since_adoption(old: Version, facts: Facts) -> dict[str, list[str | None]]:
    """For a legacy model: each setting that differs from those on the list."""
    if old.legacy is None or old.legacy.settings is None or not old.scene:
        return {}
    from stepseal.pipeline.game.legacy_settings import legacy_settings

    today = import_settings(facts)
    found = _differences(old.legacy.settings, legacy_settings(today.game, today.path))
    return {key if key.startswith(RES) else label(key, old.name): found[key] for key in found}


def kept_for_later(facts: Facts, in_game: Version | None) -> Json:
    """What step 14 records so that the next version can be compared with the one in the game."""
    kept: Json = {}
    now, source = import_of(facts.record), facts.model.source
    # A source in the game is edited in place, and then the record is all that is left of it.
    if source and is_within(source, facts.project.game):
        forecast = _forecast(facts.document)
        if not now or _missing(forecast, now["scene"]) or _missing(now["scene"], forecast):
            kept["file_scene"] = forecast
    # The game has these bytes, with no record of their settings: the first import stands for it.
    new = version_of(facts.folder, facts.record)
    is_same = in_game and new and in_game.digest == new.digest
    first = recorded(facts.record, "installed_import") or now
    is_unknown = in_game and not (import_of(in_game.record) or _since_adoption(in_game, facts))
    if is_same and first and is_unknown:
        kept["installed_import"] = first
    return kept


def recorded(record: Record, key: str) -> Any:
    """One of step 14's numbers. A picture is newer than a comparison, and older than a pass."""
    entry = record.entry("compare")
    if entry is None or "by" in entry or entry["status"] != PASSED:
        entry = next((e for e in record.drawn.values() if e["name"] == "compare"), entry)
    return entry["numbers"].get(key) if entry else None


def named(names: dict[str, list[str]]) -> list[tuple[str, str]]:
    """Such as ("clip", "walk")."""
    return [(word, name) for kind, word in KINDS.items() for name in names.get(kind, ())]


def needs_comparison(changes: Iterable[Change]) -> bool:
    return any(change["lost"] or change["settings"] for change in changes)


def is_resized(change: Change) -> bool:
    before, after = change["sizes"]
    if not (before and after):
        return False
    tolerance = _SAME_SIZE * max(*before, *after)
    return any(abs(old - new) > tolerance for old, new in zip(before, after, strict=True))


def settings_in_words(change: Change) -> Iterator[str]:
    for name, (before, after) in change["settings"].items():
        if SEPARATOR in name:
            old, new = ("the default" if each is None else each[:40] for each in (before, after))
            yield f"{name} changed from {old} to {new}"
        elif is_override(name):
            painted = "is painted over, and Godot draws it in place of the model's own picture"
            yield f"{name} {painted if after else 'is no longer painted over'}"
        elif before and after:
            yield f"{name}, which its import uses, has changed"
        else:
            yield f"its import {'now uses' if after else 'no longer uses'} {name}"


def in_words(change: Change) -> Iterator[tuple[str, str]]:
    """Rows of a caption and its text, for a reader."""
    if not change["known"]:
        yield "Unknown", "nothing could be learnt of the old version's names; check them yourself"
    for caption, names in (("Lost", change["lost"]), ("Added", change["added"])):
        for kind, word in KINDS.items():
            if found := names.get(kind):
                yield caption, f"{word}{'s' * (len(found) > 1)} {listing(found, 8)}"
    if is_resized(change):
        before, after = (" x ".join(f"{n:.4g}" for n in size or ()) for size in change["sizes"])
        yield "Resized", f"from {before} m to {after} m"
    for text in settings_in_words(change):
        yield "Setting", text


def import_of(record: Record | None) -> Json | None:
    """What step 15 found. Entries from before it looked at settings don't say."""
    entry = record.entry("godot_import") if record else None
    keys = ("scene", "settings", "result")
    if not entry or entry["status"] != PASSED or not all(key in entry["numbers"] for key in keys):
        return None
    engine = entry["policy"].get("engine"), entry["tool"].get("outside", {})
    return {key: entry["numbers"][key] for key in keys} | {"engine": digest_json(list(engine))}


def scene_in(data: bytes) -> Json | None:
    """The names in a model's file. A legacy file was never validated, and may hold anything."""
    with contextlib.suppress(StepsealError, LookupError, TypeError, ValueError, AttributeError):
        return _forecast(document_in(data))
    return None


def _forecast(document: Json) -> Json:
    from stepseal.engines.godot.scene import forecast_scene

    return dict(forecast_scene(document))


def _old_forecast(old: Version, facts: Facts) -> Json | None:
    if noted := old.scene or (old.record and old.record.numbers("compare").get("file_scene")):
        return noted
    if (data := old_bytes(facts.snapshot, old.path, old.files[old.path])) is not None:
        return scene_in(data)
    imported = import_of(old.record)
    return imported["scene"] if imported else None


def _missing(before: Json | None, after: Json | None) -> dict[str, list[str]]:
    if before is None or after is None:
        return {}
    gone = {kind: sorted(set(before.get(kind, ())) - set(after.get(kind, ()))) for kind in KINDS}
    return {kind: names for kind, names in gone.items() if names}


def _lost_sockets(old: Version, facts: Facts) -> list[str]:
    """Those whose node is gone, even if the class now lets another node or the origin do."""
    sockets = old.record.numbers("class_fields").get("sockets", {}) if old.record else {}
    if not sockets:
        return []
    present = {ORIGIN, None, *(node.get("name") for node in facts.document.get("nodes", ()))}
    return sorted(socket for socket, node in sockets.items() if node not in present)


def _differences(before: Json, after: Json) -> dict[str, list[str | None]]:
    pairs = {name: [before.get(name), after.get(name)] for name in sorted(before | after)}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _size(record: Record | None) -> list[float] | None:
    return _size_of(record.numbers("class_fields") if record else None)


def _size_of(measured: Json | None) -> list[float] | None:
    bounds = measured and measured.get("bounds")
    if not bounds:
        return None
    return [round(high - low, 6) for low, high in zip(bounds["min"], bounds["max"], strict=True)]
