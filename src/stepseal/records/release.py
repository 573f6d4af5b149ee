"""A release record: what an export holds, and what it was made from."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from stepseal.records.tier import MAX_BYTES, RELEASE_SUFFIX, DamagedRecord
from stepseal.storage.digests import digest_json, json_has_digest
from stepseal.storage.paths import is_plain_relative
from stepseal.storage.text import decode_text

FOLDER = "evidence"


class _Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A part of the file."""


class Reviewer(_Part, frozen=True):
    """A read, comparison or approval of the bytes that shipped."""

    step: int
    action: str
    by: str
    agent: bool
    signed: bool
    date: str


class ShippedModel(_Part, frozen=True):
    """A model file in the pack."""

    path: Annotated[str, Meta(description="From the project's root.")]
    status: Literal["sealed", "legacy"]
    model: Annotated[str | None, Meta(description="Whose record names it.")]
    subject: Annotated[
        str, Meta(description="Its record's, or the digest of a legacy one's files.")
    ]
    settings: Annotated[str, Meta(description="A digest of its import settings.")]
    reviewers: list[Reviewer]
    triangles: Annotated[int | None, Meta(description="As Godot loaded it from the pack.")]
    bytes: Annotated[int, Meta(description="In the pack, with all that it uses.")]


class ReleaseRecord(_Part, frozen=True, kw_only=True):
    """A release's record, evidence/<preset>.release.json."""

    format: Literal[1] = 1
    preset: str
    platform: str
    debug: bool
    level: str
    date: Annotated[str, Meta(description="In UTC.")]
    engine: Annotated[str, Meta(description="Godot's version.")]
    stamp: Annotated[str, Meta(description="The source stamp, as in a tier record.")]
    commit: str | None
    tier: Annotated[str | None, Meta(description="The tier that was recorded on that stamp.")]
    files: Annotated[dict[str, str], Meta(description="SHA-256 by path, from the export's folder.")]
    main: Annotated[str, Meta(description="The key in `files` that the export was asked for.")]
    pack: Annotated[str, Meta(description="The key in `files` that is, or holds, the pack.")]
    started: Annotated[bool, Meta(description="Whether the game was run.")]
    models: list[ShippedModel]
    baked_meshes: Annotated[dict[str, int], Meta(description="Triangles, by scene or resource.")]
    notes: list[str]
    changes: Annotated[list[str] | None, Meta(description="Since the last release, if any.")]
    by: Annotated[str, Meta(description="Who signed it.")] = ""
    digest: Annotated[str, Meta(description="Of all but this and the signature.")] = ""
    signature: str = ""


def release_name(preset: str, debug: bool) -> str:
    """A preset may be called "Linux/X11"."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "-", preset).strip(". ") + ".debug" * debug


def release_path(name: str) -> str:
    return f"{FOLDER}/{name}{RELEASE_SUFFIX}"


def recorded_releases(root: Path) -> list[str]:
    files = (root / FOLDER).glob(f"*{RELEASE_SUFFIX}")
    return sorted(file.name.removesuffix(RELEASE_SUFFIX) for file in files)


def with_digest(record: ReleaseRecord) -> ReleaseRecord:
    return msgspec.structs.replace(record, digest=digest_json(_body(msgspec.to_builtins(record))))


def read_release(root: Path, name: str) -> ReleaseRecord | None:
    """None if there is no such file. Raises DamagedRecord, whatever else is wrong."""
    path = release_path(name)
    file = root / path
    if not file.exists():
        return None
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is not a file of at most {MAX_BYTES >> 20} MB")
        stored = json.loads(decode_text(file.read_bytes()))
        record = msgspec.convert(stored, ReleaseRecord)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise DamagedRecord(f"{path} is not a whole release record: {error}") from None
    is_whole = record.pack in record.files and all(map(is_plain_relative, record.files))
    if not (is_whole and json_has_digest(_body(stored), record.digest)):
        raise DamagedRecord(f"{path} was edited: its content no longer matches its own digest")
    return record


def _body(stored: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in stored.items() if key not in ("digest", "signature")}
