"""Writes a project's first files. It overwrites nothing, so it can be run again."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from stepseal.errors import UsageError
from stepseal.starter.suggest import (
    Budget,
    choose_install_to,
    choose_work_dir,
    policy_text,
    suggest_budgets,
    template,
)
from stepseal.starter.survey import Survey, find_engine, survey
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE
from stepseal.storage.text import encode_after, encoding_of
from stepseal.tiers.ready import fitting_checks

_FOLDERS = ("tasks", "kernels", "evidence", "tests")
_IGNORED = (f"{CACHE_FOLDER}/", "__pycache__/")
# Files whose bytes are hashed, and which git might take for text and give other line ends.
_EXACT = ("gltf", "glb", "bin", "png", "jpg", "jpeg", "webp", "ktx2")
_EXACT_IF_LEGACY = ("obj", "mtl", "dae", "fbx", "escn")


@dataclass
class Started:
    written: list[str] = field(default_factory=list)
    appended: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    # The rest is known only when pipeline.yaml is written.
    found: Survey = field(default_factory=Survey)
    install_to: str | None = None
    game_dir: str | None = None
    work_dir: str = ""
    engine: tuple[str, str] | None = None
    budgets: list[Budget] = field(default_factory=list)
    example: bool = False
    checks: dict[str, str] = field(default_factory=dict)  # the ready checks that fit


def start_project(root: Path) -> Started:
    if os.path.lexists(root) and not root.is_dir():
        raise UsageError(f"{root} is a file; name a folder")
    root.mkdir(parents=True, exist_ok=True)
    root, started = root.resolve(), Started()
    contents: dict[str, str]
    if os.path.lexists(root / PIPELINE_FILE):
        contents = {}
        started.kept.append(PIPELINE_FILE)
    else:
        contents = _first_policy(root, started)
    # A game gets no folder before it needs one. Elsewhere they show where things go, and are
    # hidden from any Godot project that is made here later.
    in_a_game = started.install_to is None or bool(started.found.games)
    folders = () if in_a_game else (*_FOLDERS, started.work_dir)
    new = (name for name in folders if not os.path.lexists(root / name))
    contents = {f"{name}/.gdignore": "" for name in new} | contents
    for path, text in ({"dodo.py": template("dodo.py")} | contents).items():
        if os.path.lexists(root / path):
            started.kept.append(path)
        else:
            write_bytes(root / path, text.encode())
            started.written.append(path)
    for name, lines in ((".gitignore", list(_IGNORED)), (".gitattributes", _attributes())):
        if _append_missing(root / name, lines):
            started.appended.append(name)
    return started


def _first_policy(root: Path, started: Started) -> dict[str, str]:
    """The files to write, with pipeline.yaml last."""
    found = started.found = survey(root)
    install_to = started.install_to = choose_install_to(found)
    game_dir = started.game_dir = found.games[0] if found.games else None
    work_dir = started.work_dir = choose_work_dir(root, found, install_to)
    started.engine = find_engine(root, found.games[0]) if found.games else None
    started.budgets = suggest_budgets(found)
    example = {
        "kernels/kits/example.py": template("kit.py"),
        f"{work_dir}/example.spec.json": template("spec.json"),
        "tests/example_check.py": template("check.py"),
    }
    started.example = not (found.models or found.games) and all(
        _is_free(root, path) for path in example
    )
    engine = started.engine[0] if started.engine else None
    started.checks = fitting_checks(root / game_dir) if game_dir else {}
    policy = policy_text(
        install_to, game_dir, work_dir, engine, started.budgets, started.example, started.checks
    )
    return (example if started.example else {}) | {PIPELINE_FILE: policy}


def _is_free(root: Path, path: str) -> bool:
    in_the_way = (above for above in (root / path).parents if above.exists() and not above.is_dir())
    return not os.path.lexists(root / path) and not any(in_the_way)


def _attributes() -> list[str]:
    suffixes = (*_EXACT, *_EXACT_IF_LEGACY)
    spellings = (*suffixes, *map(str.upper, suffixes), "glTF")
    return [f"*.{spelling} -text" for spelling in spellings]


def _append_missing(path: Path, lines: list[str]) -> bool:
    """In the file's own encoding and line ends. It may be a link, so it is not replaced."""
    data = path.read_bytes() if path.exists() else b""
    text = data.decode(encoding_of(data), "replace")
    present = {" ".join(line.split()) for line in text.splitlines()}
    missing = [line for line in lines if line not in present]
    if missing:
        end = "\r\n" if "\r\n" in text else "\n"
        gap = "" if not text else end if text.endswith("\n") else end * 2
        added = gap + end.join(["# stepseal", *missing]) + end
        with open(path, "ab") as file:
            file.write(encode_after(data, added))
    return bool(missing)
