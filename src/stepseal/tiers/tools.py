"""The versions of the programs that a run's checks start."""

import contextlib
import json
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from stepseal import process
from stepseal.policy.project import Project
from stepseal.process.programs import find_program, with_own_scripts
from stepseal.storage.atomic import write_if_changed
from stepseal.storage.digests import digest_file
from stepseal.storage.stat_cache import signature
from stepseal.tiers.check import Check

# These only print their version when asked for it. Another program might start its work.
_ANSWERS_VERSION = re.compile(
    r"(godot.*|blender|cmake|ctest|make|ninja|meson|scons|gcc|g\+\+|cc|c\+\+|clang(\+\+)?|cargo|"
    r"dotnet|node|npm|npx|python|pytest|ruff|mypy|uv|gdlint|gdformat|git|bash)[-\d.]*(\.exe)?",
    re.IGNORECASE,
)
_SECONDS = 60


def tool_versions(project: Project, checks: Iterable[Check]) -> dict[str, str]:
    """By the program's name. One that can't be asked is named by its digest."""
    from importlib.metadata import version

    tools = {"stepseal": version("stepseal"), "python": sys.version.split()[0]}
    cache = project.cache_dir / "tiers" / "tools.json"
    known: dict[str, str] = {}
    with contextlib.suppress(OSError, ValueError, AttributeError):
        known = {key: str(value) for key, value in json.loads(cache.read_bytes()).items()}
    inherited = os.environ.get("PATH") or os.defpath
    programs = {(each.run[0], each.env.get("PATH") or inherited) for each in checks if each.run}
    for word, search_path in sorted(programs):
        is_own = os.path.dirname(word) and not os.path.isabs(os.path.expanduser(word))
        if word == "python" or is_own:  # the project's own program is among the inputs
            continue
        with contextlib.suppress(process.MissingProgram, OSError):
            path = find_program(word, project.root, with_own_scripts(search_path))
            key = signature(os.stat(path)) + path
            known[key] = known.get(key) or _version(path, project.root, cache.with_name("home"))
            tools[os.path.basename(word)] = known[key]
    write_if_changed(cache, json.dumps(known).encode(), durable=False)
    return tools


def _version(program: str, root: Path, home: Path) -> str:
    if _ANSWERS_VERSION.fullmatch(os.path.basename(program)):
        said = process.run([program, "--version"], cwd=root, home=home, timeout=_SECONDS).output
        if found := re.search(r"(?<![\d.])\d+\.\d[\w.+-]*", said):
            return found[0]
    return f"sha256:{digest_file(program)}"
