"""A tier record: what one run of a tier found, and on which source tree."""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta

from stepseal.errors import StepsealError
from stepseal.storage.atomic import json_bytes, write_bytes
from stepseal.storage.digests import digest_table, json_has_digest
from stepseal.storage.paths import CACHE_FOLDER
from stepseal.storage.text import decode_text

TIER_SUFFIX = ".tier.json"
RELEASE_SUFFIX = ".release.json"
LOCAL_FOLDER = f"{CACHE_FOLDER}/tiers"
PASS, FAIL, INTERRUPTED = "PASS", "FAIL", "INTERRUPTED"
_TREES_KEPT = 200
MAX_BYTES = 256 << 20

_Tier = Literal["fast", "medium", "full"]
_Digests = Annotated[dict[str, str], Meta(description="SHA-256 by path.")]


class DamagedRecord(StepsealError):
    """A tier record is not as it was written."""


class _Part(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A field that has its default is left out of the file."""


class TestBasis(_Part, frozen=True):
    """What a check of models passed on, in a form that the gate can work out again."""

    settings: dict[str, str]  # a digest of its entry, and of those that it needs, by tier:name
    inputs: list[str]  # its patterns
    also: list[str]  # the patterns of the checks that it needs
    named: list[str]  # other files, such as its script
    made: list[str]  # the patterns of what those checks write, which another clone lacks
    files: str  # a digest of all those files


class CheckRecord(_Part, frozen=True):
    """One check. The guard's own checks have the tier fast, since they count in every tier."""

    name: str
    tier: _Tier
    status: Literal["passed", "fresh", "failed", "blocked", "interrupted"]
    command: list[str] = []
    settings: Annotated[str, Meta(description="A digest of its entry in pipeline.yaml.")] = ""
    inputs: _Digests = {}
    outputs: _Digests = {}
    tests: Annotated[dict[str, int], Meta(description="passed, failed and skipped.")] = {}
    basis: TestBasis | None = None

    @property
    def holds(self) -> bool:
        return self.status in ("passed", "fresh")


class TierRecord(_Part, frozen=True, kw_only=True):
    """Proof of what a tier's checks gave on one source tree."""

    format: Literal[1]
    tier: _Tier
    result: Literal["PASS", "FAIL", "INTERRUPTED"]
    only: Annotated[str, Meta(description="Set when a part of the tier ran.")] = ""
    started: Annotated[str, Meta(description="ISO 8601, in UTC.")]
    commit: str = ""
    dirty: Annotated[bool, Meta(description="Whether the tree differed from the commit.")]
    tools: Annotated[dict[str, str], Meta(description="Versions by name.")]
    stamp: Annotated[str, Meta(description="SHA-256 of `files`, as RFC 8785 writes it.")]
    checks: list[CheckRecord]
    changed_during_run: list[str] = []
    not_fetched: Annotated[list[str], Meta(description="Files that were Git LFS pointers.")] = []
    outside: Annotated[_Digests, Meta(description="Inputs above the project's folder.")] = {}
    files: _Digests
    by: Annotated[str, Meta(description="Who signed it.")] = ""
    digest: Annotated[str, Meta(description="SHA-256 of all above, as RFC 8785 writes it.")] = ""
    signature: str = ""


class LatestRun(_Part, frozen=True):
    """The last time that a check ran in this checkout, in a whole tier or not."""

    started: str
    stamp: str
    check: CheckRecord


class Outcome(NamedTuple):
    """Of the last time that a check ran on one tree."""

    started: str
    tier: str
    passed: bool


def evidence_path(tier: str) -> str:
    return f"evidence/{tier}{TIER_SUFFIX}"


def local_path(tier: str) -> str:
    return f"{LOCAL_FOLDER}/{tier}{TIER_SUFFIX}"


def is_run_record(path: str) -> bool:
    """Whether it is a tier's or a release's record. No stamp covers those, as they hold one."""
    return path.endswith((TIER_SUFFIX, RELEASE_SUFFIX)) and path.split("/")[-2:-1] == ["evidence"]


def sealed(record: TierRecord) -> TierRecord:
    return msgspec.structs.replace(record, digest=digest_table(_body(msgspec.to_builtins(record))))


def record_bytes(record: TierRecord) -> bytes:
    return json_bytes(msgspec.to_builtins(record))


def read_record(root: Path, path: str) -> TierRecord | None:
    """None if there is no such file. Raises DamagedRecord, whatever else is wrong."""
    file = root / path
    if not file.exists():
        return None
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise ValueError(f"is not a file of at most {MAX_BYTES >> 20} MB")
        record = _parsed(file.read_bytes())
        if file.name != record.tier + TIER_SUFFIX:
            raise ValueError(f"is the record of {record.tier}")
    except ValueError as error:
        raise DamagedRecord(f"{path} {error}") from None
    except OSError as error:
        raise DamagedRecord(f"{path} can't be read ({error.strerror})") from None
    return record


def latest_runs_of_checks(root: Path) -> dict[str, LatestRun]:
    with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
        data = (root / LOCAL_FOLDER / "checks.json").read_bytes()
        return msgspec.json.decode(data, type=dict[str, LatestRun])
    return {}


def add_latest_runs(root: Path, runs: Mapping[str, LatestRun]) -> None:
    """Call it under the tiers' lock."""
    data = msgspec.json.encode({**latest_runs_of_checks(root), **runs})
    write_bytes(root / LOCAL_FOLDER / "checks.json", data, durable=False)
    trees = outcomes_by_tree(root)
    for name, run in runs.items():
        outcome = Outcome(run.started, run.check.tier, run.check.holds)
        trees[run.stamp] = trees.pop(run.stamp, {}) | {name: outcome}
    data = msgspec.json.encode(dict(list(trees.items())[-_TREES_KEPT:]))
    write_bytes(root / LOCAL_FOLDER / "trees.json", data, durable=False)


def outcomes_by_tree(root: Path) -> dict[str, dict[str, Outcome]]:
    """By stamp and check, so that a run on another tree hides no failure on this one."""
    with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
        data = (root / LOCAL_FOLDER / "trees.json").read_bytes()
        return msgspec.json.decode(data, type=dict[str, dict[str, Outcome]])
    return {}


def _parsed(data: bytes) -> TierRecord:
    if data.startswith(b"version https://git-lfs"):
        raise ValueError("is a Git LFS pointer, which `git lfs pull` would fetch")
    if b"\n<<<<<<< " in data:
        raise ValueError("holds a merge conflict")
    try:
        stored = json.loads(decode_text(data))
        if isinstance(stored, dict) and type(stored.get("format")) is int and stored["format"] > 1:
            raise ValueError(f"it has format {stored['format']}, which needs a newer stepseal")
        record = msgspec.convert(stored, TierRecord)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise ValueError(f"is not a whole tier record: {error}") from None
    if not json_has_digest(_body(stored), record.digest):
        raise ValueError("was edited: its content no longer matches its own digest")
    if record.stamp != digest_table(record.files):
        raise ValueError("contradicts itself: its stamp is not that of its files")
    if record.result == PASS and not (record.checks and all(c.holds for c in record.checks)):
        raise ValueError("contradicts itself: it says PASS, but not every check passed")
    return record


def _body(stored: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in stored.items() if key not in ("digest", "signature")}
