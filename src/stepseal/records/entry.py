"""One step's entry in a record. It carries a digest of its own content.

An entry stays the mapping that was stored, with any keys that a later release added, since its
digest covers them all.
"""

import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NotRequired, TypedDict, cast

import msgspec
from msgspec import Meta

from stepseal.records.names import STEP_NAMES
from stepseal.rules import Finding
from stepseal.storage.digests import canonical_json, digest_json, json_has_digest
from stepseal.storage.paths import is_plain_relative

Status = Literal["passed", "failed", "does_not_apply"]
PASSED: Status = "passed"
FAILED: Status = "failed"
DOES_NOT_APPLY: Status = "does_not_apply"

# These patterns are for editors. A wrong digest or date can never match anyway.
Digest = Annotated[str, Meta(extra_json_schema={"pattern": "^[0-9a-f]{64}$"})]
Date = Annotated[str, Meta(extra_json_schema={"pattern": r"^\d{4}-\d\d-\d\d$"})]
FileTable = Annotated[dict[str, Digest], Meta(description="SHA-256 by path, from the record.")]
Json = dict[str, Any]  # what a step chooses to measure, or to read from the policy

_ORDER = ("number", "name", "status", "reason", "subject", "tool")


class Tool(TypedDict):
    """What ran the step."""

    name: str
    hash: Digest
    outside: NotRequired[Annotated[dict[str, str], Meta(description="Outside tools' versions.")]]


class Entry(TypedDict):
    """What one step found."""

    number: Annotated[int, Meta(ge=1, le=len(STEP_NAMES))]
    name: Annotated[str, Meta(extra_json_schema={"enum": list(STEP_NAMES)})]
    status: Annotated[Status, Meta(description="A step not yet done has no entry.")]
    reason: NotRequired[Annotated[str, Meta(description="Why it failed, or doesn't apply.")]]
    subject: Digest
    tool: Tool
    inputs: Annotated[dict[str, Digest], Meta(description="What it read.")]
    policy: Annotated[Json, Meta(description="The slice of pipeline.yaml that it read.")]
    numbers: Annotated[Json, Meta(description="What it measured.")]
    warnings: NotRequired[Annotated[list[str], Meta(description="What it let pass.")]]
    warning_rules: NotRequired[Annotated[list[str], Meta(description="Each warning's rule.")]]
    made: NotRequired[FileTable]
    entry: NotRequired[Annotated[str, Meta(description="The model's own key in `made`.")]]
    by: NotRequired[Annotated[str, Meta(description="Who looked.")]]
    agent: NotRequired[Annotated[bool, Meta(description="Whether that was an agent.")]]
    signature: NotRequired[Annotated[str, Meta(description="Theirs, made by ssh-keygen -Y.")]]
    note: NotRequired[Annotated[str, Meta(description="What they saw.")]]
    words: NotRequired[Annotated[str, Meta(description="The owner's words of approval.")]]
    content: NotRequired[Annotated[Digest, Meta(description="Of the model's own bytes, as seen.")]]
    lifts: NotRequired[Annotated[list[Digest], Meta(description="The rejections that it lifts.")]]
    turn: NotRequired[Annotated[int, Meta(ge=0, description="Its place among the reviews.")]]
    date: Annotated[Date, Meta(description="In UTC.")]
    digest: Annotated[Digest, Meta(description="Of the rest of the entry, as RFC 8785 writes it.")]


_ENTRIES = list[Entry]


def stamped(content: Mapping[str, Any], earlier: Entry | None = None) -> Entry:
    """Date and digest an entry. It keeps the `earlier` one's date if nothing else differs."""
    from datetime import UTC, datetime

    # Through canonical JSON, so that the entry is the same before and after it is stored.
    plain = json.loads(canonical_json(_undated(content)))
    if earlier is not None and _undated(earlier) == plain:
        return earlier
    entry = {key: plain.pop(key) for key in _ORDER if key in plain} | plain
    entry["date"] = datetime.now(UTC).date().isoformat()
    return cast(Entry, entry | {"digest": digest_json(entry)})


def is_intact(stored: Json) -> bool:
    return are_intact([stored])


def are_intact(stored: list[Json]) -> bool:
    """Together, since the gate spends more time here than on anything but hashing."""
    try:
        entries = msgspec.convert(stored, _ENTRIES)
    except (msgspec.ValidationError, UnicodeError):
        return False
    for entry in entries:
        made = entry.get("made")
        if made is not None and not (has_plain_paths(made) and entry.get("entry") in made):
            return False
    contents = list(map(dict, stored))
    return all(json_has_digest(content, content.pop("digest")) for content in contents)


def warnings_of(entry: Entry) -> list[Finding]:
    """A warning that was recorded with no rule goes by its step's name."""
    rules = iter(entry.get("warning_rules", ()))
    return [Finding(next(rules, entry["name"]), text) for text in entry.get("warnings", ())]


def has_plain_paths(files: Mapping[str, str]) -> bool:
    return all(map(is_plain_relative, files))


def _undated(entry: Mapping[str, Any]) -> Json:
    return {key: value for key, value in entry.items() if key not in ("date", "digest")}
