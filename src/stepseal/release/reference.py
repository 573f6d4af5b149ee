"""A pack of freshly imported models, to compare another pack with.

Its project has the game's assets and settings, but none of its scenes, scripts or add-ons beyond
those that the models' imports need.
"""

import shutil
from collections.abc import Iterable
from pathlib import Path

from stepseal.engines.godot.dependencies import (
    ATTACHED_SCRIPTS,
    Dependencies,
    Use,
    uses_of_settings,
)
from stepseal.engines.godot.game import (
    BINARY_RESOURCES,
    GAME_FILE,
    RES,
    SIDECAR,
    TEXT_RESOURCES,
    Game,
)
from stepseal.engines.godot.pack import Pack
from stepseal.engines.godot.pack_files import PackFiles
from stepseal.engines.godot.program import Godot
from stepseal.engines.godot.sidecars import SCENE, parts, read_sidecar
from stepseal.engines.godot.variant import Call, Config, parse_config, write_config
from stepseal.errors import StepsealError
from stepseal.pipeline.game.installed import is_model_file
from stepseal.release.cleared import Clearance
from stepseal.release.export import LOGS, how_it_ended, lend_to, run_editor
from stepseal.release.origin import SCRIPTS
from stepseal.release.presets import PRESETS_FILE
from stepseal.release.stage import Stage, composed
from stepseal.storage.atomic import write_bytes
from stepseal.storage.files import Files

_SOUNDS_AND_FONTS = (".wav", ".ogg", ".mp3", ".ttf", ".otf")
_ONLY_IF_NEEDED = (*SCRIPTS, ".gdextension", *TEXT_RESOURCES, *BINARY_RESOURCES, *_SOUNDS_AND_FONTS)
_PRESET: Config = {
    "preset.0": {
        "name": "reference",
        "platform": "Linux/X11",  # its name until 4.3, which later versions still take
        "runnable": False,
        "export_filter": "all_resources",
        "include_filter": "",
        "exclude_filter": "",
    },
    "preset.0.options": {
        f"texture_format/{kind}": True for kind in ("s3tc_bptc", "etc2_astc", "bptc", "etc2")
    },
}
_VRAM_COMPRESSED = 2


def enabled_plugins(game: Game) -> list[str]:
    enabled = game.settings.get("editor_plugins", {}).get("enabled")
    return list(map(str, getattr(enabled, "arguments", None) or ()))


def prepare_reference(stage: Stage, clearance: Clearance, folder: Path) -> None:
    """Call it before Godot has worked in `stage`."""
    game = Game(Files(stage.folder), "")
    sealed = {clearance.game.inner(p) for each in clearance.models.values() for p in each.plugins}
    needed = _needed(game, clearance.models)
    plugin_folders = tuple(config.rpartition("/")[0] + "/" for config in sealed)
    for config in sealed:
        scripts = (p for p in game.walk(config.rpartition("/")[0]) if p.endswith(".gd"))
        needed.add((Use(RES + path) for path in scripts), config)
    for path in stage.paths:
        name = path.removesuffix(SIDECAR).removesuffix(".uid")
        is_needed = name in needed.digests or name.startswith(plugin_folders)
        is_unknown = is_model_file(name) and composed(name) not in clearance.models
        if is_needed or not (is_unknown or name.lower().endswith((*_ONLY_IF_NEEDED, ".remap"))):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(stage.folder / path, folder / path)
    plugins = Call("PackedStringArray", tuple(RES + each for each in sorted(sealed)))
    settings: Config = game.settings | {
        "autoload": needed.autoloads,
        "editor_plugins": {"enabled": plugins},
    }
    for section in ("gui", "internationalization", "audio"):  # they name files that are left out
        settings.pop(section, None)
    write_bytes(folder / GAME_FILE, write_config(settings), durable=False)
    write_bytes(folder / PRESETS_FILE, write_config(_PRESET), durable=False)


def _needed(game: Game, models: Iterable[str]) -> Dependencies:
    needed = Dependencies(game)
    for model in models:
        if sidecar := read_sidecar(game, model, SCENE):
            needed.add(uses_of_settings(sidecar.params), sidecar.origin)
            for settings in (sidecar.params, *(each for _, _, each in parts(sidecar.params))):
                for key, value in settings.items():
                    if key in ATTACHED_SCRIPTS or key.endswith("save_to_file/path"):
                        path = (
                            value.arguments[-1]
                            if isinstance(value, Call) and value.arguments
                            else value
                        )
                        needed.add([Use(str(path), is_needed=False)], sidecar.origin)
    return needed


def follow_the_editor(folder: Path, pack: Pack) -> None:
    """An editor compresses a texture once it has drawn it in 3D. Do so where the pack's one did."""
    files = PackFiles(pack)
    for name in files.redirected:
        sidecar = folder / (name + SIDECAR)
        if sidecar.parent.is_dir() and any("." in key for key in files.files_of(name)):
            config = parse_config(sidecar.read_bytes(), name) if sidecar.is_file() else {}
            params = config.setdefault("params", {})
            if params.get("detect_3d/compress_to", 1) == 1:
                params |= {"compress/mode": _VRAM_COMPRESSED, "mipmaps/generate": True}
                remap = config.setdefault("remap", {"importer": "texture"})
                if not (folder / name).exists():  # or Godot would not extract it
                    remap["generator_parameters"] = {"md5": ""}
                write_bytes(sidecar, write_config(config), durable=False)


def export_reference(godot: Godot, folder: Path) -> Path:
    home, target = folder.with_name("reference-home"), folder.with_name("reference.pck")
    lend_to(home, godot)
    arguments: list[str | Path] = ["--path", folder, "--export-pack", "reference", target]
    finished = run_editor(godot, arguments, home, "reference.log")
    if finished.code or not target.is_file():
        raise StepsealError(
            f"Godot {how_it_ended(finished)} while it imported the models afresh; "
            f"see {LOGS}/reference.log"
        )
    return target
