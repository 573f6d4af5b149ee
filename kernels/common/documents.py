"""Stored JSON files: written whole or not at all, and sealed by a digest."""

import hashlib
import json
import os
import uuid
from pathlib import Path
from typing import Any

FORMAT = 1


class DamagedFile(ValueError):
    """A stored file that can't be used. The message names it."""


def digest(body: dict[str, Any]) -> str:
    return hashlib.sha256(_to_json(body)).hexdigest()


def encode(body: dict[str, Any]) -> bytes:
    return _to_json({"format": FORMAT, "sha256": digest(body), "body": body})


def _to_json(value: dict[str, Any]) -> bytes:
    # `default` lets numpy's numbers through.
    text = json.dumps(value, sort_keys=True, indent=1, default=lambda number: number.item())
    return text.encode() + b"\n"


def load(path: Path | str, *keys: str) -> dict[str, Any]:
    """The body of a file that holds exactly these keys. A missing file raises OSError."""
    try:
        document = json.loads(Path(path).read_bytes())
        body = document["body"]
        if (document["format"], document["sha256"], set(body)) == (FORMAT, digest(body), set(keys)):
            return body
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise DamagedFile(f"{path} is damaged or in another format; restore it or save it again")


def save(path: Path | str, body: dict[str, Any]) -> None:
    staged = staging_path(Path(path))
    try:
        write_durably(staged, encode(body))
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def staging_path(path: Path) -> Path:
    """A new name in the same folder, so that a rename from it is atomic."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")


def write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
