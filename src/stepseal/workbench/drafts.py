"""The cache of drafts: what a kit built, before any later step, as one zip file each."""

import contextlib
import io
import itertools
import os
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stepseal.errors import StepsealError
from stepseal.gltf.bundle import Bundle
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_json

ENTRY = "draft.glb"
MOST_BYTES = 256 << 20
_WRITES_BETWEEN_TRIMS = 100


def draft_key(kit: Bundle, schema: int, base: str | None, values: Mapping[str, Any]) -> str:
    return digest_json([kit.entry, schema, base, values, kit.digest])


def read_draft(path: Path) -> Bundle | None:
    """None if it is missing or damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile):
        return None
    return Bundle(ENTRY, files) if ENTRY in files else None


def cached_draft(path: Path) -> Bundle:
    bundle = read_draft(path)
    if bundle is None:
        raise StepsealError("that draft is no longer in the cache; build it again")
    return bundle


class Drafts:
    def __init__(self, folder: Path, most_bytes: int = MOST_BYTES) -> None:
        self._folder, self._most_bytes = folder, most_bytes
        self._writes = itertools.count()

    def path(self, key: str) -> Path:
        return self._folder / f"{key}.zip"

    def has(self, key: str) -> bool:
        if read_draft(self.path(key)) is None:
            return False
        with contextlib.suppress(OSError):
            os.utime(self.path(key))  # so that it is trimmed last
        return True

    def put(self, key: str, model: Bundle) -> None:
        if next(self._writes) % _WRITES_BETWEEN_TRIMS == 0:
            self._trim()
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for name, content in model.files.items():
                archive.writestr(name, content)
        write_bytes(self.path(key), data.getvalue(), durable=False)

    def _trim(self) -> None:
        with contextlib.suppress(OSError):
            found = [(path.stat(), path) for path in self._folder.glob("*.zip")]
            kept = 0
            for status, path in sorted(found, key=lambda each: -each[0].st_mtime):
                kept += status.st_size
                if kept > self._most_bytes:
                    path.unlink()
