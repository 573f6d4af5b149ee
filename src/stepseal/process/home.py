"""A home folder inside the workspace, so that a run's saves and settings never reach the user's."""

import contextlib
import os
import re
import shutil
import site
import sys
from collections import deque
from functools import lru_cache
from pathlib import Path

from stepseal.storage.atomic import write_if_changed

_MOVED = {
    "HOME": "",
    "USERPROFILE": "",
    "XDG_DATA_HOME": ".local/share",
    "XDG_STATE_HOME": ".local/state",
    "XDG_CONFIG_HOME": ".config",
    "XDG_CACHE_HOME": ".cache",
    "APPDATA": "AppData/Roaming",
    "LOCALAPPDATA": "AppData/Local",
}
# Each after its parent.
_FOLDERS = sorted({each for place in _MOVED.values() for each in (place, place.partition("/")[0])})[
    1:
]

# What a toolchain would lose with the home, and the places where it looks by default.
_KEPT = {
    "ANDROID_USER_HOME": [".android"],
    "ASDF_DATA_DIR": [".asdf"],
    "CARGO_HOME": [".cargo"],
    "CCACHE_DIR": [".ccache", "CACHE/ccache"],
    "CONAN_HOME": [".conan2"],
    "DOCKER_CONFIG": [".docker"],
    "GOCACHE": ["CACHE/go-build"],
    "GOENV": ["CONFIG/go/env"],
    "GOPATH": ["go"],
    "GRADLE_USER_HOME": [".gradle"],
    "MISE_CONFIG_DIR": [".config/mise"],
    "MISE_DATA_DIR": ["DATA/mise"],
    "MISE_STATE_DIR": [".local/state/mise"],
    "NODENV_ROOT": [".nodenv"],
    "NPM_CONFIG_CACHE": [".npm", "CACHE/npm-cache"],
    "NPM_CONFIG_USERCONFIG": [".npmrc"],
    "NUGET_PACKAGES": [".nuget/packages"],
    "NVM_DIR": [".nvm"],
    "PIP_CACHE_DIR": ["CACHE/pip"],
    "PIP_CONFIG_FILE": ["CONFIG/pip/pip.conf", "CONFIG/pip/pip.ini", ".pip/pip.conf"],
    "PLAYWRIGHT_BROWSERS_PATH": ["CACHE/ms-playwright"],
    "PYENV_ROOT": [".pyenv"],
    "RBENV_ROOT": [".rbenv"],
    "RUSTUP_HOME": [".rustup"],
    "SDKMAN_DIR": [".sdkman"],
    "UV_CACHE_DIR": ["CACHE/uv/cache", "CACHE/uv"],
    "UV_PYTHON_INSTALL_DIR": ["DATA/uv/python"],
    "UV_TOOL_DIR": ["DATA/uv/tools"],
    "VOLTA_HOME": [".volta"],
    "XAUTHORITY": [".Xauthority"],
}

# Each kind of user folder: its XDG variable, its place on macOS, and its Windows variables.
_KINDS = {
    "DATA": ("XDG_DATA_HOME", "Library/Application Support", ["APPDATA", "LOCALAPPDATA"]),
    "CONFIG": ("XDG_CONFIG_HOME", "Library/Application Support", ["APPDATA"]),
    "CACHE": ("XDG_CACHE_HOME", "Library/Caches", ["LOCALAPPDATA"]),
}


def home_environment(home: Path) -> dict[str, str]:
    """Make `home` ready, and give the variables that move a child into it."""
    top = os.path.abspath(home)
    for folder in (top, *(f"{top}/{place}" for place in _FOLDERS)):
        if not os.access(folder, os.F_OK):
            os.makedirs(folder, exist_ok=True)
    moved = {name: os.path.normpath(f"{top}/{place}") for name, place in _MOVED.items()}
    variables = _toolchain_variables() | moved
    if top != os.path.normpath(os.path.expanduser("~")) and (text := _git_configuration()):
        write_if_changed(Path(top, ".gitconfig"), text, durable=False)
    return variables


class SpareHomes:
    """Hands on a home that its child never wrote to. Making one costs more than a short command."""

    def __init__(self) -> None:
        self._spare: deque[Path] = deque()

    def take(self, home: Path) -> None:
        with contextlib.suppress(IndexError, OSError):
            os.rename(self._spare.pop(), home)

    def give_back(self, home: Path) -> None:
        if _is_unused(home):
            self._spare.append(home)
        else:
            shutil.rmtree(home, ignore_errors=True)

    def clear(self) -> None:
        while self._spare:
            shutil.rmtree(self._spare.pop(), ignore_errors=True)


def _is_unused(home: Path) -> bool:
    """Whether it holds just what `home_environment` put there, and so can serve another child."""
    top = os.fspath(home)
    try:
        mode = os.lstat(os.path.dirname(top)).st_mode  # as a new folder has it
        for place in ("", *_FOLDERS):
            if os.lstat(f"{top}/{place}".rstrip("/")).st_mode != mode:
                return False
            for name in os.listdir(f"{top}/{place}"):
                path = f"{place}/{name}".lstrip("/")
                if path == ".gitconfig" and (home / path).read_bytes() == _git_configuration():
                    continue
                if path not in _FOLDERS:
                    return False
    except OSError:
        return False
    return True


def real_home() -> Path:
    return Path(os.path.expanduser("~"))


def user_folder(variable: str) -> Path:
    """The real folder that an XDG or Windows variable stands for. Relative values don't count."""
    value = os.environ.get(variable, "")
    return Path(value) if os.path.isabs(value) else real_home() / _MOVED[variable]


def _toolchain_variables() -> dict[str, str]:
    variables = {"PYTHONUSERBASE": site.getuserbase()}
    already_set = set(map(str.upper, os.environ))
    for name, path in _all_places(sys.platform, *map(os.environ.get, _MOVED)):
        if name not in already_set and name not in variables and os.access(path, os.F_OK):
            variables[name] = path
    return variables


@lru_cache(maxsize=1)
def _all_places(*settings: str | None) -> list[tuple[str, str]]:
    """`settings` are all that the answer depends on. Working it out takes milliseconds."""
    return [(name, str(path)) for name in _KEPT for each in _KEPT[name] for path in _places(each)]


def _places(place: str) -> list[Path]:
    kind, _, rest = place.partition("/")
    if kind not in _KINDS:
        return [real_home() / place]
    xdg, macos, windows = _KINDS[kind]
    bases = [user_folder(name) for name in (windows if sys.platform == "win32" else [xdg])]
    if sys.platform == "darwin":
        bases.append(real_home() / macos)
    return [base / rest for base in bases]


def _git_configuration() -> bytes:
    """Include the user's files, so that they are read while `git config --global` writes here."""
    ignore, attributes, *configs = _git_files(*map(os.environ.get, _MOVED))
    lines = []
    for key, file in (("excludesFile", ignore), ("attributesFile", attributes)):
        if os.path.isfile(file):
            lines += ["[core]", f"{key} = {_quoted(file)}"]
    for file in configs:
        if os.path.isfile(file) and os.access(file, os.R_OK):
            lines += ["[include]", f"path = {_quoted(file)}", *_settings_with_tilde(file)]
    return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


@lru_cache(maxsize=1)
def _git_files(*settings: str | None) -> list[Path]:
    folder = user_folder("XDG_CONFIG_HOME") / "git"
    return [folder / "ignore", folder / "attributes", folder / "config", real_home() / ".gitconfig"]


def _settings_with_tilde(file: Path) -> list[str]:
    """Settings that name a path by `~/`, said again with the real home, since git uses $HOME."""
    tilde = re.compile(r'(?<=[\s=":])~/')
    real = _quoted(real_home())[1:-1] + "/"
    lines, section = [], ""
    for line in file.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines():
        if header := re.match(r'\s*\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\]', line):
            section, line = header[0], line[header.end() :]
        setting = re.fullmatch(r"\s*([\w-]+)\s*=\s*(.*[^\\])", line)
        if setting and tilde.search(section + line):
            key, value = setting.groups()
            if key == "path" and not re.match(r'"?(~|/|\w:)', value):
                line = f"path = {_quoted(file.parent)}/{value}"
            lines += [tilde.sub(lambda _: real, text) for text in (section, line)]
    return lines


def _quoted(path: Path) -> str:
    return '"' + path.as_posix().replace("\\", "\\\\").replace('"', '\\"') + '"'
