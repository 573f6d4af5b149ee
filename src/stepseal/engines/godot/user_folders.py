"""Where Godot keeps a player's saves and settings, and how a new home gets the editor's."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from stepseal import process
from stepseal.engines.godot.command_line import opens_editor
from stepseal.process.home import real_home, user_folder

_SETTING = re.compile(
    r"^\s*config/(name|use_custom_user_dir|custom_user_dir_name)(?:\.[\w.]+)?\s*=\s*"
    r'(?:"((?:[^"\\]|\\.)*)"|(\w+))',
    re.MULTILINE,
)
_NO_GAME_INSIDE = {"node_modules", "__pycache__", "site-packages"}
_PRESET = """\
[preset.0]
name="empty"
platform="Linux/X11"
runnable=false
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
"""
_DATA_IN_HOME = {"win32": "AppData/Roaming/Godot", "darwin": "Library/Application Support/Godot"}


def godot_user_folders(root: Path, platform: str = sys.platform) -> list[Path]:
    """The user folder of each Godot project under `root`. With none, all of Godot's folders."""
    data, others = system_folders(platform)
    godot = "Godot" if platform in ("win32", "darwin") else "godot"
    names = [name for game in godot_projects(root) for name in _folder_names(game, godot)]
    folders = [base / name for name in names for base in data]
    return list(dict.fromkeys(folders or (base / godot for base in data + others)))


def system_folders(platform: str = sys.platform) -> tuple[list[Path], list[Path]]:
    """The folders for data, and those for settings and caches."""
    home = real_home()
    if platform == "win32":
        return [user_folder("APPDATA")], [user_folder("LOCALAPPDATA")]
    if platform == "darwin":
        return [home / "Library/Application Support"], [home / "Library/Caches"]
    # A game started from the desktop may not see this shell's XDG variables, so take both.
    flatpak = home / ".var/app/org.godotengine.Godot"
    data = [user_folder("XDG_DATA_HOME"), home / ".local/share", flatpak / "data"]
    settings = [user_folder("XDG_CONFIG_HOME"), home / ".config", flatpak / "config"]
    return data, [*settings, user_folder("XDG_CACHE_HOME"), home / ".cache"]


def prepare_home(argv: Sequence[str], cwd: Path, env: dict[str, str], home: Path) -> None:
    """If `argv` opens the editor, open it once on an empty project, so that it has settings.

    Plug-ins expect the editor to have been opened before.
    """
    if not opens_editor(argv) or "godot" not in os.path.basename(argv[0]).lower():
        return
    empty = home / "empty-project"
    empty.mkdir(parents=True, exist_ok=True)
    (empty / "project.godot").write_bytes(b"")
    version = process.run([argv[0], "--version"], cwd=cwd, env=env, home=home, timeout=30)
    flags = ["--headless", "--editor", "--quit"]
    if any(line.startswith("3.") for line in version.output.splitlines()):
        # Godot 3 hangs on --editor --quit, but ends after an export.
        (empty / "export_presets.cfg").write_bytes(_PRESET.encode())
        flags = ["--no-window", "--export-pack", "empty", str(empty / "empty.pck")]
    process.run([argv[0], "--path", empty, *flags], cwd=cwd, env=env, home=home, timeout=60)
    _lend_export_templates(home / _DATA_IN_HOME.get(sys.platform, ".local/share/godot"))


def _lend_export_templates(data: Path) -> None:
    for name in ("export_templates", "templates"):
        real = system_folders()[0][0] / data.name / name
        if real.is_dir():
            with contextlib.suppress(OSError):  # Windows may not allow links
                (data / name).mkdir(parents=True, exist_ok=True)
                for version in real.iterdir():
                    (data / name / version.name).symlink_to(version, target_is_directory=True)


def godot_projects(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = sorted(
            name for name in subfolders if name[0] != "." and name not in _NO_GAME_INSIDE
        )
        if "project.godot" in files:
            yield Path(folder)


def _folder_names(game: Path, godot: str) -> list[str]:
    """Every name that the project may use, whichever feature tags and overrides are in force."""
    values: dict[str, list[str]] = {}
    for file in filter(os.path.isfile, (game / "project.godot", game / "override.cfg")):
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        for key, quoted, bare in _SETTING.findall(text):
            values.setdefault(key, []).append(re.sub(r"\\(.)", r"\1", quoted) or bare)
    titles = [re.sub(r'[:*?"<>|/\\]', "-", name.strip()) for name in values.get("name", [""])]
    switches = {value in ("true", "1") for value in values.get("use_custom_user_dir", [])}
    names = []
    if True in switches:
        names = [_safe(name.replace("\\", "/")) for name in values.get("custom_user_dir_name", [])]
        names += [] if names and all(names) else titles
    # The switch may hold only under a feature tag, and a game with no name can't use it.
    names += [f"{godot}/app_userdata/{title or '[unnamed project]'}" for title in titles]
    # Newer versions drop trailing dots, and older ones keep them.
    return [each for name in names for each in (name, name.rstrip(".")) if each.strip("./")]


def _safe(name: str) -> str:
    return re.sub(r'[:*?"<>|]|\.\.', "-", name.strip()).strip("/")
