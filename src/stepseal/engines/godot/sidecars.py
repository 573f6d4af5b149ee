"""A file's import settings: its .import sidecar, or else the project's [importer_defaults].

Only values that differ from Godot's defaults count, so the sidecar that the editor writes by
itself says the same as none.
"""

import codecs
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from stepseal.engines.godot.game import GAME_FILE, RES, SIDECAR, UID, Game, join
from stepseal.engines.godot.variant import Call, Config, Unreadable, parse_config, write_value

SCENE, TEXTURE = "scene", "texture"
NOT_IMPORTED = ("keep", "skip")
NAMING = "gltf/naming_version"
SUBRESOURCES = "_subresources"

Params = dict[str, Any]

_SCENE_DEFAULTS: Params = {
    "nodes/root_type": "",
    "nodes/root_name": "",
    "nodes/root_script": None,
    "nodes/apply_root_scale": True,
    "nodes/root_scale": 1.0,
    "nodes/import_as_skeleton_bones": False,
    "nodes/use_name_suffixes": True,
    "nodes/use_node_type_suffixes": True,
    "meshes/ensure_tangents": True,
    "meshes/generate_lods": True,
    "meshes/create_shadow_meshes": True,
    "meshes/light_baking": 1,
    "meshes/lightmap_texel_size": 0.2,
    "meshes/force_disable_compression": False,
    "skins/use_named_skins": True,
    "animation/import": True,
    "animation/fps": 30,
    "animation/trimming": False,
    "animation/remove_immutable_tracks": True,
    "animation/import_rest_as_RESET": False,
    "import_script/path": "",
    "materials/extract": 0,
    "materials/extract_format": 0,
    "materials/extract_path": "",
    "gltf/embedded_image_handling": 1,
    "nodes/custom_script": "",  # Godot 3's import script
}
_TEXTURE_DEFAULTS: Params = {
    "compress/mode": 0,
    "compress/high_quality": False,
    "compress/lossy_quality": 0.7,
    "compress/uastc_level": 0,
    "compress/rdo_quality_loss": 0.0,
    "compress/hdr_compression": 1,
    "compress/normal_map": 0,
    "compress/channel_pack": 0,
    "mipmaps/generate": True,
    "mipmaps/limit": -1,
    "process/channel_remap/red": 0,
    "process/channel_remap/green": 1,
    "process/channel_remap/blue": 2,
    "process/channel_remap/alpha": 3,
    "process/fix_alpha_border": True,
    "process/premult_alpha": False,
    "process/normal_map_invert_y": False,
    "process/hdr_as_srgb": False,
    "process/hdr_clamp_exposure": False,
    "process/size_limit": 0,
    "size_limit": 0,  # Godot 3's
}
_DEFAULTS = {SCENE: _SCENE_DEFAULTS, TEXTURE: _TEXTURE_DEFAULTS}
# The defaults of older versions, and what the editor sets once it sees how a texture is used.
_ALSO_DEFAULT: dict[str, tuple[Any, ...]] = {
    "nodes/root_type": ("Node3D", "Spatial"),
    "nodes/root_name": ("Scene Root",),
    "compress/mode": (2,),
    "compress/normal_map": (1,),
}
# The editor's bookkeeping for that, and Godot 3's 256 empty clips.
_IGNORED = re.compile(r"detect_3d|roughness/|flags/(mipmaps|repeat|filter|srgb)|animation/clip_")
# The advanced dialog writes these for each node, mesh or clip that was opened in it. The keys of
# one that is off, such as a slice's, are dropped with it; any other false or empty value too.
_PART_DEFAULTS: Params = {"lods/normal_merge_angle": 20.0, "lods/normal_split_angle": 25.0}
_SLICE = re.compile(r"slice_(\d{1,9})/")
_VRAM_COMPRESSED, _BASIS_UNIVERSAL = 2, 4


class Sidecar(NamedTuple):
    origin: str  # where the settings are written, for messages
    importer: str
    params: Params  # known settings that aren't at their default, with UIDs turned into paths
    watched: Params  # settings whose default isn't known
    remap: Mapping[str, Any]

    def changed(self, usual: str) -> Iterator[tuple[str, str]]:
        """Each setting's name and its value as text. `usual` is the importer for such a file."""
        if self.importer != usual:
            yield "importer", write_value(self.importer)
        for key, value in self.params.items():
            if key != SUBRESOURCES:
                yield key, as_text(value)
        for kind, name, settings in parts(self.params):
            for key, value in settings.items():
                yield f"{kind}/{name}/{key}", as_text(value)


def unknown(params: Mapping[str, Any]) -> Params:
    """Those of a model's settings that only a later Godot has."""
    known = (*_SCENE_DEFAULTS, NAMING, SUBRESOURCES)
    return {key: value for key, value in params.items() if key not in known}


def as_text(value: Any) -> str:
    text = write_value(value, canonical=True)
    return repr(float(text)) if isinstance(value, float) else text


def parts(params: Params) -> Iterator[tuple[str, str, Params]]:
    """The settings of each node, mesh, material and clip, by kind and name."""
    for kind, named in params.get(SUBRESOURCES, {}).items():
        for name, settings in named.items():
            yield kind, name, settings


def read_sidecar(game: Game, path: str, usual: str) -> Sidecar | None:
    """None if neither a sidecar nor the project says anything of the file."""
    config: Config = {}
    origin = path + SIDECAR
    if game.has(origin):
        config = game.parsed(origin, _parse)
    remap, params = config.get("remap", {}), config.get("params", {})
    # The project's defaults count only until a sidecar names an importer.
    if "importer" not in remap and (defaults := game.importer_defaults.get(usual)):
        origin = f"[importer_defaults] in {join(game.folder, GAME_FILE)}"
        if not isinstance(defaults, dict):
            raise Unreadable(f"{origin}: {usual} is not a dictionary; correct it")
        params = params | {str(key): value for key, value in defaults.items()}
    elif not config:
        return None
    importer = str(remap.get("importer", usual))
    if importer in NOT_IMPORTED:
        return Sidecar(origin, importer, {}, {}, remap)
    return Sidecar(origin, importer, *_sort(game, params, usual, origin), remap)


def _parse(data: bytes, path: str) -> Config:
    config = parse_config(data, path)
    if data.startswith(codecs.BOM_UTF8) and len(config) > 1:
        del config[list(config)[1]]  # Godot takes the mark and the first [section] for a key
    if not any(config.values()):  # with any key and no importer, Godot takes its defaults
        raise Unreadable(
            f"{path} names no importer; restore it, or delete it and let Godot write it again"
        )
    return config


def _sort(game: Game, params: Params, usual: str, origin: str) -> tuple[Params, Params]:
    defaults = _DEFAULTS[usual]
    changed: Params = {}
    watched: Params = {}
    if usual == TEXTURE:
        params = _once_used_in_3d(params)
    for key, value in params.items():
        if key == SUBRESOURCES:
            changed |= {key: kept} if (kept := _changed_parts(game, value, origin)) else {}
        elif key == NAMING:
            watched[key] = _checked(value, 0, key, origin)
        elif key not in defaults:
            watched |= {} if _IGNORED.match(key) else {key: value}
        else:
            value = _checked(value, defaults[key], key, origin)
            if as_text(value) not in map(as_text, (defaults[key], *_ALSO_DEFAULT.get(key, ()))):
                changed[key] = _with_paths(game, value)
    return changed, watched


def _once_used_in_3d(params: Params) -> Params:
    """The settings as the editor will leave them."""
    detection = params.get("detect_3d/compress_to", 1)
    if not detection:
        return params
    mode = _BASIS_UNIVERSAL if detection == 2 else _VRAM_COMPRESSED
    return params | {"mipmaps/generate": True, "compress/mode": mode}


def _checked(value: Any, default: Any, key: str, origin: str) -> Any:
    """The value, in the type of its default."""
    if default is None or (isinstance(default, str) and isinstance(value, str)):
        return value
    if not isinstance(default, str) and isinstance(value, int | float) and abs(value) < 1e30:
        return value if type(default) is int and value != int(value) else type(default)(value)
    raise Unreadable(
        f"{origin}: {key} is {write_value(value)[:40]}, where Godot expects a value like "
        f"{write_value(default)}; correct it"
    )


def _changed_parts(game: Game, given: Any, origin: str) -> Params:
    kept: Params = {}
    try:
        for kind, name, settings in parts({SUBRESOURCES: given}):
            slices = _checked(settings.get("slices/amount") or 0, 0, "slices/amount", origin)
            for key, value in settings.items():
                group, _, last = key.rpartition("/")
                number = _SLICE.match(key)
                is_off = not settings.get(f"{group}/enabled", True) and last != "enabled"
                if is_off or last == "fallback_path" or (number and int(number[1]) > slices):
                    continue
                if last == "path" and value and isinstance(value, str):
                    value = _path(game, settings.get(f"{group}/fallback_path", ""), value)
                if _counts(key, value):
                    kept.setdefault(kind, {}).setdefault(name, {})[key] = _with_paths(game, value)
    except (AttributeError, TypeError):
        raise Unreadable(f"{origin}: {SUBRESOURCES} is malformed; correct or restore it") from None
    return kept


def _counts(key: str, value: Any) -> bool:
    if key in _PART_DEFAULTS:
        return bool(value != _PART_DEFAULTS[key])
    # These have switches that are on by default.
    can_be_switched_off = (
        "optimizer/",
        "retarget/",
        "decomposition/",
        "physics/",
        "mesh_instance/",
    )
    return bool(value) or (value is not None and key.startswith(can_be_switched_off))


def _path(game: Game, hint: str, reference: str) -> str:
    is_uid = reference.startswith(UID)
    path = game.resolve(hint, reference) if is_uid else game.resolve(reference)
    return game.res(path) if path else reference


def _with_paths(game: Game, value: Any) -> Any:
    """The editor turns paths into UIDs by itself, and a file may be given another UID."""
    if isinstance(value, str) and value.startswith((RES, UID)):
        return _path(game, "", value)
    if isinstance(value, Call) and value.name == "Resource" and value.arguments:
        names = sorted(map(str, value.arguments), key=lambda name: name.startswith(UID))
        return Call(value.name, (_path(game, names[0], names[-1]),))
    return value
