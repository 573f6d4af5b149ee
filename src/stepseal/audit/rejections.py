"""Finds rejections that git has held, and that the project no longer does."""

import contextlib
import os
import posixpath
from collections.abc import Iterator
from typing import Any

from stepseal.audit.versions import Commit, WorkingTree
from stepseal.errors import StepsealError
from stepseal.gate.history import describe_rejection, lifter_of, reviews_of
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.policy.load import load_project
from stepseal.policy.looser import Loosening
from stepseal.process.git import git
from stepseal.records.entry import FAILED, Entry
from stepseal.records.history import FOLDER, reviews_in, saw_these_bytes
from stepseal.records.record import RECORD_SUFFIX, parse_stored_json

_MARK = '"rejected by '  # how the reason of every rejection starts
_PLACES = (FOLDER, f"*{RECORD_SUFFIX}")


def lost_rejections(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    yield from _of_models(then, now)
    yield from _of_captures(then, now)


def _of_captures(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    for path in sorted(path for path in then.paths if path.endswith(".captures.json")):
        kept = _capture_reviews(now.read(path), path)
        for review in _capture_reviews(then.read(path), path):
            if review.get("verdict") == "rejected" and review not in kept:
                yield Loosening(path, f"{review.get('capture')} rejected", None)


def _capture_reviews(data: bytes | None, path: str) -> list[dict[str, Any]]:
    with contextlib.suppress(StepsealError, TypeError):
        reviews = parse_stored_json(data or b"", path).get("reviews", [])
        return [review for review in reviews if isinstance(review, dict)]
    return []


def _of_models(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """From the commit and from every later one. A renamed model is known by its bytes."""
    committed = {(name, each["digest"]): each for name, each in _committed(then)}
    if not committed:
        return
    snapshot = Snapshot(load_project(now.root))
    for (name, digest), rejection in committed.items():
        for facts in _heirs(name, rejection, then, snapshot):
            if all(each["digest"] != digest for each in reviews_of(facts)):
                where = f"reviews of {facts.model.name}"
                yield Loosening(where, describe_rejection(rejection), None)


def _heirs(name: str, rejection: Entry, then: Commit, snapshot: Snapshot) -> list[Facts]:
    """The model of that name, and those that have taken over the rejected bytes."""
    others, heirs = list(snapshot.project.models), []
    if name in others:
        heirs.append(snapshot.other(name))
        holds = not lifter_of(rejection, heirs[0])
        others = [each for each in others if holds and each != name and each not in then.models]
    candidates = map(snapshot.other, others)
    return heirs + [each for each in candidates if saw_these_bytes(rejection, each.record)]


def _committed(then: Commit) -> Iterator[tuple[str, Entry]]:
    """Each rejection, with its model's name."""
    root, since = then.root, f"{then.id}..HEAD"
    later = git(root, "log", "--full-history", "--format=%H", f"-G{_MARK}", since, "--", *_PLACES)
    for commit in (then.id, *(later or b"").decode().split()):
        found = git(root, "grep", "--no-full-name", "-lzF", "-e", _MARK, commit, "--", *_PLACES)
        for match in filter(None, os.fsdecode(found or b"").split("\0")):
            path = match.removeprefix(f"{commit}:")
            folder, file = posixpath.split(path)
            is_record = file.endswith(RECORD_SUFFIX)
            name = file.removesuffix(RECORD_SUFFIX) if is_record else posixpath.basename(folder)
            reviews = reviews_in(git(root, "cat-file", "blob", f"{commit}:./{path}") or b"")
            yield from ((name, each) for each in reviews if each["status"] == FAILED)
