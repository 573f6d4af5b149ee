"""Copies of files that are about to be overwritten, and are kept nowhere else."""

from pathlib import Path

from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes
from stepseal.storage.paths import CACHE_FOLDER


def keep_a_copy(root: Path, name: str, data: bytes) -> str:
    """Gives the copy's path from the project's root."""
    path = f"{CACHE_FOLDER}/replaced/{digest_bytes(data)[:12]}/{name}"
    write_bytes(root / path, data)
    return path
