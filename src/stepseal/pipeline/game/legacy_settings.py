"""The import settings of a model that has no record. They can change it as much as an edit."""

from collections.abc import Mapping

from stepseal.engines.godot.dependencies import Dependencies, Use
from stepseal.engines.godot.game import RES, UID, Game
from stepseal.engines.godot.sidecars import SCENE, as_text, read_sidecar
from stepseal.wording import listing

# Defaults that differ from glTF's.
_DEFAULTS = {
    ".obj": {
        "importer": '"wavefront_obj"',
        "scale_mesh": "Vector3(1, 1, 1)",
        "offset_mesh": "Vector3(0, 0, 0)",
    },
    ".fbx": {"animation/trimming": "true"},
}


def legacy_settings(game: Game, path: str) -> dict[str, str]:
    """Each setting that is not at its default, and the digests of its import script's files."""
    sidecar = read_sidecar(game, path, SCENE)
    if sidecar is None:
        return {}
    defaults = _DEFAULTS.get(path[-4:].lower(), {})
    found = dict(sidecar.changed(SCENE))
    found |= {key: as_text(value) for key, value in sidecar.watched.items() if key in defaults}
    if script := sidecar.params.get("import_script/path"):
        uses = Dependencies(game)
        uses.add([Use(script if script.startswith((RES, UID)) else RES + script)], sidecar.origin)
        found |= {game.res(each): sha for each, sha in uses.digests.items() if each.endswith(".gd")}
    return {key: text for key, text in sorted(found.items()) if text != defaults.get(key)}


def why_settings_differ(listed: Mapping[str, str], today: Mapping[str, str]) -> str | None:
    changed = sorted(key for key in {*listed, *today} if listed.get(key) != today.get(key))
    return f"its import settings changed after adoption: {listing(changed, 3)}" if changed else None
