"""The software that shapes results, which a worker must have just as the parent has it."""

import sys
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

import stepseal
from stepseal.storage.digests import digest_table, digest_text

_PACKAGES = (
    *("stepseal", "DracoPy", "jsonschema", "llvmlite", "manifold3d", "meshopt"),
    *("numba", "numpy", "Pillow", "trimesh"),
)


@cache
def software() -> dict[str, str]:
    versions = {"Python": "{}.{}".format(*sys.version_info)}
    versions |= {name: _version(name) for name in _PACKAGES}
    # Two checkouts can have one version number.
    return versions | {"stepseal's code": _code_digest()[:12]}


def difference(theirs: Mapping[str, str], ours: Mapping[str, str]) -> str | None:
    """Such as "it has numpy 2.1.0, not 2.4.6"."""
    others = [
        f"{name} {theirs.get(name, 'missing')}, not {version}"
        for name, version in ours.items()
        if theirs.get(name) != version
    ]
    return f"it has {', and '.join(others)}" if others else None


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "missing"


def _code_digest() -> str:
    top = Path(stepseal.__file__).parent
    sources = {path.relative_to(top).as_posix(): path for path in top.rglob("*.py")}
    return digest_table({name: digest_text(path.read_bytes()) for name, path in sources.items()})
