"""stepseal's own files, which name reviewers and so must not reach players. Manifests may."""

import re

from stepseal.records.record import RECORD_SUFFIX
from stepseal.records.tier import RELEASE_SUFFIX, TIER_SUFFIX
from stepseal.storage.paths import CACHE_FOLDER, LEGACY_FILE, PIPELINE_FILE

MAX_BYTES = 16 << 20
_SUFFIXES = (RECORD_SUFFIX, ".intoto.json")
_EVIDENCE = (TIER_SUFFIX, RELEASE_SUFFIX, ".receipt.json", ".trace.tar.xz", ".captures.json")
_NAMES = (LEGACY_FILE, PIPELINE_FILE, "allowed_signers")
# A game may have an evidence folder of its own.
_FOLDERS = re.compile(rf"(^|/)(evidence/(reviews|allowances)|{re.escape(CACHE_FOLDER)})/")
_REVIEW = re.compile(rb'"subject":\s*"[0-9a-f]{64}"')


def is_paper(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    is_evidence = name.endswith(_EVIDENCE) and folder.rpartition("/")[2] == "evidence"
    return is_evidence or name.endswith(_SUFFIXES) or name in _NAMES or bool(_FOLDERS.search(path))


def holds_reviews(data: bytes) -> bool:
    """For a copy of a record or a review under another name."""
    return b'"by":' in data and b'"agent":' in data and bool(_REVIEW.search(data))
