"""Finds a spec's kit and every file that the kit is made of. It never runs a kit."""

import os
import posixpath
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.sources.kit_source import checked_family, imports_blender, imports_of, plain_tables
from stepseal.sources.specs import digest_spec, parse_spec, read_spec_bytes
from stepseal.storage.digests import digest_bytes, digest_table
from stepseal.storage.paths import leads_outside
from stepseal.storage.text import decode_text

_CONTROL_CODES = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


class Kit(Struct, frozen=True):
    path: str
    sources: dict[str, bytes]  # project path -> content, text with LF line ends
    files: dict[str, str]  # project path -> digest
    hash: str
    family: dict[str, Any] | None
    uses_blender: bool
    version_command: tuple[str, ...]


class Recipe(Struct, frozen=True):
    spec: dict[str, Any]
    spec_digest: str
    kit_path: str
    kit_files: dict[str, str]
    kit_hash: str
    family: dict[str, Any] | None
    uses_blender: bool = False
    version_command: tuple[str, ...] = ()
    spec_text: str = ""  # only for the line numbers in messages


def read_recipe(project: Project, spec_path: str) -> Recipe:
    data = read_spec_bytes(project.root, spec_path)
    spec = parse_spec(data, spec_path)
    kit = read_kit(project.root, find_kit(project, spec["generator"], asked_by=spec_path))
    return Recipe(
        spec=spec,
        spec_digest=digest_spec(spec, spec_path),
        kit_path=kit.path,
        kit_files=kit.files,
        kit_hash=kit.hash,
        family=kit.family,
        uses_blender=kit.uses_blender,
        version_command=kit.version_command,
        spec_text=decode_text(data),
    )


def list_kits(project: Project) -> dict[str, list[str]]:
    """Each kit's name, and its path in each folder that has one. Helpers start with `_`."""
    kits: dict[str, list[str]] = {}
    for folder in dict.fromkeys(map(posixpath.normpath, project.kits)):
        try:
            names = os.listdir(os.path.join(project.root, folder))
        except OSError:
            continue
        for name in sorted(names):
            if name.endswith(".py") and not name.startswith(("_", ".")):
                kits.setdefault(name[:-3], []).append(name if folder == "." else f"{folder}/{name}")
    return kits


def find_kit(project: Project, name: str, *, asked_by: str = "") -> str:
    kits = list_kits(project)
    paths = kits.get(name, [])
    if len(paths) == 1:
        return paths[0]
    where = f"{asked_by}: " if asked_by else ""
    if paths:
        raise StepsealError(f"{where}{' and '.join(paths)} are both the kit {name}; rename one")
    from difflib import get_close_matches

    close = get_close_matches(name.lower(), kits, 1)
    fix = f"did you mean {close[0]}?" if close else f"the kits are: {', '.join(kits) or 'none'}"
    raise StepsealError(f"{where}there is no kit {name} in {', '.join(project.kits)}; {fix}")


def read_kit(root: Path, kit_path: str) -> Kit:
    """Reads every file on every call, so that an edit is always seen. Parsing is memoised."""
    sources = {kit_path: _read(root, kit_path)}
    waiting = [kit_path, *_declared_files(root, kit_path, sources[kit_path])]
    seen = set()
    while waiting:
        path = waiting.pop()
        if path in seen:
            continue
        seen.add(path)
        if path not in sources:
            sources[path] = _read(root, path)
        if path.endswith(".py"):
            candidates = _module_candidates(kit_path, path, sources[path])
            waiting += _existing(str(root), candidates)
    return _kit_of(kit_path, tuple(sorted(sources.items())))


def folders_searched(project: Project, recipe: Recipe) -> set[str] | None:
    """Those in which a new file could change the kit. None if patterns or tools have a say too."""
    kit = read_kit(project.root, recipe.kit_path)
    if kit.uses_blender or {"FILES", "COMMAND"} & {*plain_tables(kit.path, kit.sources[kit.path])}:
        return None
    folders = set(map(posixpath.normpath, project.kits))
    for path, source in kit.sources.items():
        for chain in _module_candidates(kit.path, path, source):
            folders.update(chain, map(posixpath.dirname, chain))
    return {"" if folder == "." else folder for folder in folders}


def uses_blender(kit_path: str, sources: dict[str, bytes]) -> bool:
    return "COMMAND" not in plain_tables(kit_path, sources[kit_path]) and any(
        imports_blender(path, source) for path, source in sources.items()
    )


@lru_cache(maxsize=64)
def _kit_of(kit_path: str, contents: tuple[tuple[str, bytes], ...]) -> Kit:
    sources = dict(contents)
    tables = plain_tables(kit_path, sources[kit_path])
    files = {path: digest_bytes(data) for path, data in contents}
    return Kit(
        path=kit_path,
        sources=sources,
        files=files,
        hash=digest_table(files),
        family=checked_family(tables["FAMILY"], kit_path) if "FAMILY" in tables else None,
        uses_blender=uses_blender(kit_path, sources),
        version_command=tuple(tables.get("COMMAND_VERSION", ())),
    )


def _read(root: Path, path: str) -> bytes:
    """Kits also run on these bytes, so that equal digests mean equal builds."""
    try:
        with open(os.path.join(root, path), "rb", buffering=0) as file:
            data = file.read()
    except OSError as error:
        raise StepsealError(f"{path} can't be read: {error.strerror}") from None
    return data.replace(b"\r\n", b"\n") if b"\r" in data and _is_text(path, data) else data


def _is_text(path: str, data: bytes) -> bool:
    if path.endswith(".py"):
        return True
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return not _CONTROL_CODES.search(data)


def _beside(kit_path: str, name: str) -> str | None:
    """The project path of a name that is relative to the kit; None if it leaves the project."""
    name = name.replace("\\", "/")
    path = posixpath.normpath(posixpath.join(posixpath.dirname(kit_path), name))
    return None if leads_outside(path) or name[1:2] == ":" else path


def _declared_files(root: Path, kit_path: str, source: bytes) -> Iterator[str]:
    tables = plain_tables(kit_path, source)
    for pattern in tables.get("FILES", ()):
        yield from _matching(root, kit_path, pattern)
    for word in tables.get("COMMAND", ()):
        for name in {word, word.partition("=")[2]}:  # --script=make.js
            path = _beside(kit_path, name)
            if path and os.path.isfile(os.path.join(root, path)):
                yield path


def _matching(root: Path, kit_path: str, pattern: str) -> list[str]:
    from stepseal.storage.patterns import matching_files

    inside = _beside(kit_path, pattern)
    if inside is None:
        raise StepsealError(
            f"{kit_path}: FILES names {pattern}, which is outside the project; move it in, and "
            "give its path from the kit's folder"
        )
    found = [path for path in matching_files(root, inside) if "__pycache__/" not in path]
    if not found:
        raise StepsealError(
            f"{kit_path}: FILES names {pattern}, but no file matches {inside}; "
            "give its path from the kit's folder"
        )
    return found


@lru_cache(maxsize=256)
def _module_candidates(kit_path: str, path: str, source: bytes) -> tuple[tuple[str, ...], ...]:
    """For each import, the stems of the packages and the module that it would run, in order."""
    chains = []
    for item in imports_of(path, source):
        parts = [part for part in item.parts if part != "*"]
        if item.level:
            package = _beside(path, "/".join([".", *[".."] * (item.level - 1)]))
            folders, first = [package] if package else [], 0
        elif parts[0] == "stepseal" or parts[0] in sys.stdlib_module_names:
            continue
        else:
            folders, first = [posixpath.dirname(kit_path), posixpath.dirname(path), ""], 1
        for folder in folders:
            stems = (posixpath.join(folder, *parts[:end]) for end in range(first, len(parts) + 1))
            chains.append(tuple(map(posixpath.normpath, stems)))
    return tuple(dict.fromkeys(chains))


def _existing(root: str, chains: tuple[tuple[str, ...], ...]) -> list[str]:
    found = []
    is_package: dict[str, bool] = {}
    for chain in chains:
        for stem in chain:
            if stem not in is_package:
                is_package[stem] = os.path.isdir(f"{root}/{stem}")
                names = [f"{stem}.py", *[f"{stem}/__init__.py"] * is_package[stem]]
                found += [name for name in names if os.path.isfile(f"{root}/{name}")]
            if not is_package[stem]:
                break
    return [posixpath.normpath(name) for name in found]
