"""Paths as people type them in pipeline.yaml."""

import os
from pathlib import Path

from stepseal.policy.typed_yaml import Keys, TypedFile
from stepseal.storage.paths import as_posix, leads_outside

_ESCAPED = frozenset(map(chr, range(32))) | frozenset("\x85\u2028\u2029")


def project_path(file: TypedFile, root: Path, keys: Keys, typed: str) -> str:
    """`typed` as a POSIX path from the root. One that leads outside the project is refused."""
    if not _ESCAPED.isdisjoint(typed):
        raise file.fault(
            keys, "a backslash in double quotes is an escape; use single quotes, or write /"
        )
    path = as_posix(typed.strip())
    if os.path.isabs(path):
        for spelling in (Path(path), Path(os.path.realpath(path))):
            if spelling.is_relative_to(root):
                return spelling.relative_to(root).as_posix()
    if leads_outside(path) or path.startswith("~/"):
        raise file.fault(keys, f"{typed} is outside the project; copy it in, and name the copy")
    return path
