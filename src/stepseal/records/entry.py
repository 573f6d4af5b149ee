"""One step's entry in a record. It carries a digest of its own content."""

import json
from typing import Any

from stepseal.storage.digests import canonical_json, digest_json, json_has_digest
from stepseal.storage.paths import is_plain_relative

Entry = dict[str, Any]

PASSED, FAILED, DOES_NOT_APPLY = "passed", "failed", "does_not_apply"

_ORDER = ("number", "name", "status", "reason", "subject", "tool")
_TYPES = {
    "name": str,
    "status": str,
    "subject": str,
    "tool": dict,
    "inputs": dict,
    "policy": dict,
    "numbers": dict,
    "date": str,
    "digest": str,
}


def stamped(content: Entry, earlier: Entry | None = None) -> Entry:
    """Date and digest an entry. It keeps the `earlier` one's date if nothing else differs."""
    from datetime import UTC, datetime

    # Through canonical JSON, so that the entry is the same before and after it is stored.
    plain = json.loads(canonical_json(_undated(content)))
    if earlier is not None and _undated(earlier) == plain:
        return earlier
    entry = {key: plain.pop(key) for key in _ORDER if key in plain} | plain
    entry["date"] = datetime.now(UTC).date().isoformat()
    return entry | {"digest": digest_json(entry)}


def is_intact(entry: Entry) -> bool:
    for key, kind in _TYPES.items():
        if type(entry.get(key)) is not kind:
            return False
    if "made" in entry and not (is_file_table(entry["made"]) and _names_its_model(entry)):
        return False
    if not _is_text_table(entry["tool"].get("outside", {})):
        return False
    content = dict(entry)
    return json_has_digest(content, content.pop("digest"))


def is_file_table(table: Any) -> bool:
    return _is_text_table(table) and all(map(is_plain_relative, table))


def _is_text_table(table: Any) -> bool:
    return type(table) is dict and all(type(value) is str for value in table.values())


def _names_its_model(entry: Entry) -> bool:
    return type(entry.get("entry")) is str and entry["entry"] in entry["made"]


def _undated(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if key not in ("date", "digest")}
