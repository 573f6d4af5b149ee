"""Step 16's evidence: whether a check has passed with today's script, inputs and model.

The mark holds a `TestBasis`, and so does each later tier record. The step stands while one of
them fits today's files, unless the check has failed since.
"""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

import msgspec

from stepseal.errors import StepsealError
from stepseal.pipeline.facts import Snapshot, Stale, State
from stepseal.policy.project import Project
from stepseal.policy.sections.tiers import TIERS
from stepseal.records.record import RECORD_SUFFIX
from stepseal.records.tier import (
    CheckRecord,
    DamagedRecord,
    TestBasis,
    evidence_path,
    is_run_record,
    latest_runs_of_checks,
    read_record,
)
from stepseal.storage.digests import digest_bytes, digest_file
from stepseal.storage.line_ends import chunks_of, portable_digest
from stepseal.storage.patterns import matching_files

_COSMETIC_KEYS = ("hint", "alone", "example")
_of_snapshot: "WeakKeyDictionary[Snapshot, CheckHistory]" = WeakKeyDictionary()


def settings_digest(project: Project, address: str) -> str:
    """Of the entry at tier:name in pipeline.yaml; empty if there is none."""
    tier, _, name = address.partition(":")
    entry = ((project.settings.get("tiers") or {}).get(tier) or {}).get(name)
    if entry is None:
        return ""
    kept = {key: value for key, value in entry.items() if key not in _COSMETIC_KEYS}
    return digest_bytes(json.dumps([name, kept], sort_keys=True).encode())


class CheckHistory:
    """The tier records and the checks' files, read once for all models."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._project, self._files = snapshot.project, snapshot.files
        self._matches: dict[str, list[str]] = {}
        self._portable: dict[str, str] = {}
        self._tested: dict[bytes, set[str] | None] = {}

    @classmethod
    def of(cls, snapshot: Snapshot) -> "CheckHistory":
        if snapshot not in _of_snapshot:
            _of_snapshot[snapshot] = cls(snapshot)
        return _of_snapshot[snapshot]

    def why_untested(self, check: str, marked: object, model: Iterable[str]) -> Stale | None:
        """`marked` is the basis in the step's entry, and `model` has its files' digests."""
        runs = self._runs.get(check, [])
        if runs and not runs[0].holds:
            reason = f"the check {check} failed in its latest run; {_fix(runs[0].tier)}"
            return Stale(reason, State.FAILED, has_fix=True)
        if marked is None:  # an older release made the entry
            return None
        bases = [run.basis for run in runs if run.holds and run.basis]
        with contextlib.suppress(msgspec.ValidationError):
            bases.append(msgspec.convert(marked, TestBasis))
        tested = [found for basis in bases if (found := self._tested_by(basis)) is not None]
        if any(found.issuperset(model) for found in tested):
            return None
        addresses = (address for basis in bases for address in basis.settings)
        fix = _fix(runs[0].tier if runs else next(addresses, "full").partition(":")[0])
        if tested:
            what, fix = "with these bytes among its inputs", f"install the model, and {fix}"
        else:
            what = f"since {self._change(runs, bases)} changed"
        return Stale(f"the check {check} has not passed {what}; {fix}", has_fix=True)

    def paths(self, basis: TestBasis) -> list[str]:
        present = (path for path in basis.named if os.path.isfile(self._project.root / path))
        paths = {*self.matched([*basis.inputs, *basis.also]), *present}
        paths.difference_update(self.matched(basis.made))
        # A mark or a run rewrites the records, and must not make itself stale.
        return sorted(p for p in paths if not (p.endswith(RECORD_SUFFIX) or is_run_record(p)))

    def matched(self, patterns: Iterable[str]) -> Iterator[str]:
        root = self._project.root
        for pattern in patterns:
            if pattern not in self._matches:
                found = matching_files(root, pattern)
                self._matches[pattern] = [path for path in found if os.path.isfile(root / path)]
            yield from self._matches[pattern]

    def files_digest(self, basis: TestBasis) -> str:
        table = {path: self._portable_digest(path) for path in self.paths(basis)}
        return digest_bytes(json.dumps(table).encode())

    def exact_digest(self, path: str) -> str:
        try:
            return self._files.digest(path)
        except StepsealError:  # a check may read from outside the project
            return digest_file(self._project.root / path)

    def _portable_digest(self, path: str) -> str:
        if path not in self._portable:
            with open(self._project.root / path, "rb") as file:
                is_binary = b"\0" in file.read(4096)
            chunks = chunks_of(self._project.root / path)
            self._portable[path] = self.exact_digest(path) if is_binary else portable_digest(chunks)
        return self._portable[path]

    def _tested_by(self, basis: TestBasis) -> set[str] | None:
        """The digests of the check's own inputs; None unless it passed on today's."""
        key = msgspec.json.encode(basis)
        if key not in self._tested:
            self._tested[key] = None
            with contextlib.suppress(OSError):
                if self._has_settings(basis) and self.files_digest(basis) == basis.files:
                    self._tested[key] = set(map(self.exact_digest, self.matched(basis.inputs)))
        return self._tested[key]

    def _has_settings(self, basis: TestBasis) -> bool:
        return all(settings_digest(self._project, at) == was for at, was in basis.settings.items())

    def _change(self, runs: list[CheckRecord], bases: list[TestBasis]) -> str:
        if bases and not self._has_settings(bases[0]):
            return "its entry in pipeline.yaml"
        if bases and runs:
            then = runs[0].inputs
            paths = set(self.paths(bases[0]))
            with contextlib.suppress(OSError):
                for path in sorted(paths.intersection([*then, *self.matched(bases[0].inputs)])):
                    if then.get(path) not in (self._portable_digest(path), self.exact_digest(path)):
                        return path
        return "its script or an input"

    @cached_property
    def _runs(self) -> dict[str, list[CheckRecord]]:
        """By check, newest first."""
        root = self._project.root
        latest = latest_runs_of_checks(root).values()
        dated = [(run.started, run.check) for run in latest]
        for tier in TIERS:
            with contextlib.suppress(DamagedRecord):
                if record := read_record(root, evidence_path(tier)):
                    dated += [(record.started, check) for check in record.checks]
        runs: dict[str, list[CheckRecord]] = {}
        for _, check in sorted(dated, key=lambda pair: pair[0], reverse=True):
            if check.holds or check.status == "failed":
                runs.setdefault(check.name, []).append(check)
        return runs


def _fix(tier: str) -> str:
    return f"run `stepseal run {tier}`"
