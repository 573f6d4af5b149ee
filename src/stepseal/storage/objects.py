"""Bytes kept by their digest. It is a cache: what is missing or damaged is simply absent."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from stepseal.storage.atomic import patiently, write_if_changed
from stepseal.storage.digests import digest_bytes


@dataclass(frozen=True)
class ObjectStore:
    folder: Path

    def path(self, digest: str) -> Path:
        return self.folder / digest[:2] / digest[2:]

    def put(self, data: bytes) -> str:
        digest = digest_bytes(data)
        try:
            write_if_changed(self.path(digest), data, durable=False)
        except PermissionError:
            # On Windows: another worker stored the same bytes first, and a third is reading them.
            if self.get(digest) is None:
                raise
        return digest

    def get(self, digest: str) -> bytes | None:
        with contextlib.suppress(OSError):
            data = patiently(self.path(digest).read_bytes)
            if digest_bytes(data) == digest:
                return data
        return None
