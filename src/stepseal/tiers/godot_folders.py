"""Where Godot keeps a player's saves and settings."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from stepseal.process.home import real_home, user_folder

_SETTING = re.compile(
    r"^\s*config/(name|use_custom_user_dir|custom_user_dir_name)(?:\.[\w.]+)?\s*=\s*"
    r'(?:"((?:[^"\\]|\\.)*)"|(\w+))',
    re.MULTILINE,
)
_NO_GAME_INSIDE = {"node_modules", "__pycache__", "site-packages"}


def godot_user_folders(root: Path, platform: str = sys.platform) -> list[Path]:
    """Godot's own folders, and the custom one of each Godot project under `root`."""
    data, others = system_folders(platform)
    name = "Godot" if platform in ("win32", "darwin") else "godot"
    folders = [base / name for base in data + others]
    for game in _godot_projects(root):
        folders += [base / custom for custom in _custom_names(game) for base in data]
    return list(dict.fromkeys(folders))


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


def _godot_projects(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = sorted(
            name for name in subfolders if name[0] != "." and name not in _NO_GAME_INSIDE
        )
        if "project.godot" in files:
            yield Path(folder)


def _custom_names(game: Path) -> list[str]:
    """Every name that the project may use, whichever feature tags and overrides are in force."""
    values: dict[str, list[str]] = {}
    for file in filter(os.path.isfile, (game / "project.godot", game / "override.cfg")):
        text = file.read_text(encoding="utf-8-sig", errors="replace")
        for key, quoted, bare in _SETTING.findall(text):
            values.setdefault(key, []).append(re.sub(r"\\(.)", r"\1", quoted) or bare)
    if not {"true", "1"} & set(values.get("use_custom_user_dir", [])):
        return []
    names = [_safe(name.replace("\\", "/")) for name in values.get("custom_user_dir_name", [])]
    if not (names and all(names)):
        names += [_safe(re.sub(r"[/\\]", "-", name)) for name in values.get("name", [])]
    # Newer versions drop trailing dots, and older ones keep them.
    return [each for name in names for each in (name, name.rstrip(".")) if each.strip("./")]


def _safe(name: str) -> str:
    return re.sub(r'[:*?"<>|]|\.\.', "-", name.strip()).strip("/")
