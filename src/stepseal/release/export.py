"""Running Godot's export, in a home of its own that borrows the user's templates."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from stepseal import process
from stepseal.engines.godot.game import Game, join
from stepseal.engines.godot.program import Godot, find_godot
from stepseal.engines.godot.user_folders import system_folders
from stepseal.engines.godot.variant import write_config
from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.policy.sections.engine import Engine
from stepseal.process.programs import find_program
from stepseal.process.running import Finished, describe_exit
from stepseal.release.presets import LINUX, PRESETS_FILE, Preset, in_game, presets_config
from stepseal.release.refusal import Refusal, Refused
from stepseal.release.stage import list_extensions
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE

LOGS = f"{CACHE_FOLDER}/release"
_TEMPLATES = "export_templates"
# Godot's folders in a home: for data, and for settings.
_IN_HOME = {
    "win32": ("AppData/Roaming/Godot",) * 2,
    "darwin": ("Library/Application Support/Godot",) * 2,
}.get(sys.platform, (".local/share/godot", ".config/godot"))
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_ERROR = re.compile(r"^ERROR: (.*(?:\n(?!\s*at:|ERROR|WARNING|\[).+)*)", re.MULTILINE)


def godot4(project: Project) -> Godot:
    engine = project.engine
    if engine.command == Engine().command and (named := os.environ.get("STEPSEAL_GODOT")):
        engine = replace(engine, command=(named,))
    try:
        godot = find_godot(engine, project.root)
    except process.MissingProgram:
        raise process.MissingProgram(
            f"{engine.command[0]} was not found, and this needs Godot 4's editor; install it, or "
            f"name it in STEPSEAL_GODOT or as engine.command in {PIPELINE_FILE}"
        ) from None
    if not godot.version.startswith("4."):
        raise StepsealError(f"{engine.command[0]} is Godot {godot.version}; releases need Godot 4")
    return godot


def editor_command(godot: Godot) -> list[str]:
    """It works from any folder."""
    first, *others = godot.engine.command
    return [find_program(first, godot.root, os.environ.get("PATH", "")), *others]


def run_editor(godot: Godot, arguments: Sequence[str | Path], home: Path, log: str) -> Finished:
    return process.run(
        [*godot.engine.command, "--headless", *map(str, arguments)],
        cwd=godot.root,
        home=home,
        timeout=godot.engine.timeout,
        log=godot.root / LOGS / log,
    )


def plain(output: str) -> str:
    return _COLOUR_CODE.sub("", output).replace("\r\n", "\n")


def errors_in(output: str) -> list[str]:
    return [" ".join(each.split())[:400] for each in dict.fromkeys(_ERROR.findall(plain(output)))]


def how_it_ended(finished: Finished) -> str:
    if finished.timed_out:
        return f"ran out of time (engine.timeout in {PIPELINE_FILE} gives it more)"
    return describe_exit(finished.code)


def export(
    godot: Godot, game: Game, preset: Preset, stage: Path, target: Path, debug: bool
) -> None:
    """Exports the copy in `stage`."""
    kind, home = "debug" if debug else "release", stage.with_name("home")
    is_pack = target.suffix.lower() == ".pck"
    if is_pack:
        lend_to(home, godot)
    else:
        lend_templates(godot, game, preset, stage, home, kind)
    list_extensions(stage)
    target.parent.mkdir(parents=True)
    action = "--export-pack" if is_pack else f"--export-{kind}"
    finished = run_editor(godot, ["--path", stage, action, preset.name, target], home, "export.log")
    if finished.code or not target.exists():
        errors = errors_in(finished.output)
        said = next((each for each in errors if "export" in each.lower()), "".join(errors[-1:]))
        if "No export template found" in said:
            reason = (
                f"Godot {godot.version} has no export template for {preset.platform}; install "
                "them with Editor > Manage Export Templates, or release only a .pck"
            )
        else:
            reason = f"Godot {how_it_ended(finished)} while it exported {preset.name}"
            reason += f"{f': {said}' * bool(said)}; see {LOGS}/export.log"
        raise Refused(Refusal(join(game.folder, PRESETS_FILE), reason))


def lend_templates(
    godot: Godot, game: Game, preset: Preset, copy: Path, home: Path, kind: str
) -> None:
    """Lets Godot find the debug or release template, from a copy of the game and a new home."""
    lend_to(home, godot)
    if template := _template(godot, game, preset, kind, home):
        options = preset.options | {f"custom_template/{kind}": template.absolute().as_posix()}
        config = presets_config(game) | {f"{preset.section}.options": options}
        write_bytes(copy / PRESETS_FILE, write_config(config), durable=False)


def lend_to(home: Path, godot: Godot) -> None:
    """The user's templates, and the editor's settings, which say where SDKs and Blender are."""
    data, settings = (home / each for each in _IN_HOME)
    data_folders, other_folders = system_folders()
    version = re.sub(r"^([\d.]+\w+(?:\.mono)?).*", r"\1", godot.version)  # such as 4.6.3.stable
    for folder in data_folders:
        theirs = folder / data.name / _TEMPLATES / version
        ours = data / _TEMPLATES / theirs.name
        if theirs.is_dir() and not ours.exists():
            ours.parent.mkdir(parents=True, exist_ok=True)
            try:
                ours.symlink_to(theirs, target_is_directory=True)
            except OSError:  # Windows may not allow links
                shutil.copytree(theirs, ours)
    settings.mkdir(parents=True, exist_ok=True)
    for folder in reversed([*data_folders, *other_folders]):
        for file in (folder / settings.name).glob("editor_settings-4*.tres"):
            shutil.copyfile(file, settings / file.name)


def _template(godot: Godot, game: Game, preset: Preset, kind: str, home: Path) -> Path | None:
    """One that Godot would not find by itself, from the copy of the game."""
    if typed := str(preset.options.get(f"custom_template/{kind}") or ""):
        if in_game(game, typed).is_file():
            return in_game(game, typed)
        reason = (
            f"custom_template/{kind} is {typed}, which is missing; build it, or clear the option"
        )
        raise Refused(Refusal(join(game.folder, PRESETS_FILE), reason))
    usual = f"linux_{kind}.{preset.architecture}"
    if preset.platform != LINUX or any((home / _IN_HOME[0] / _TEMPLATES).glob(f"*/{usual}")):
        return None
    editor = Path(editor_command(godot)[0]).resolve()
    beside = (editor.with_name(name) for name in (usual, f"godot-template-{kind}"))  # Debian's
    return next(filter(Path.is_file, beside), None)
