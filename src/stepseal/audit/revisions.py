"""Finds records that have gone back to an earlier revision of a step, which checks less."""

import contextlib
from collections.abc import Iterator

from stepseal.audit.versions import Commit, WorkingTree
from stepseal.errors import StepsealError
from stepseal.pipeline import STEPS
from stepseal.pipeline.step import Step
from stepseal.policy.looser import Loosening
from stepseal.process.git import git, git_paths
from stepseal.records.record import MAX_BYTES, RECORD_SUFFIX, Record, parse_record
from stepseal.storage.files import Files


def earlier_revisions(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    files = Files(now.root)
    changed = ("diff", "-z", "--name-only", "--relative", then.id, "--", f"*{RECORD_SUFFIX}")
    for path in git_paths(then.root, *changed) or ():
        with contextlib.suppress(StepsealError):  # one that is new, gone or damaged
            new = parse_record(files.read(path, MAX_BYTES), path)
            behind = [s for s in STEPS.values() if 0 < _revision(s, new) < s.revision]
            if not behind:
                continue
            committed = git(then.root, "cat-file", "blob", f"{then.id}:./{path}")
            old = parse_record(committed or b"", path)
            for step in behind:
                before, after = _revision(step, old), _revision(step, new)
                if after < before:
                    yield Loosening(f"the revision of {step.label} in {path}", before, after)


def _revision(step: Step, record: Record) -> int:
    """0 if it isn't known, or if the entry is a review, which no revision weakens."""
    entry = record.steps.get(step.number)
    if entry is None or "by" in entry:
        return 0
    tool = entry["tool"]
    declared = (step, *step.earlier)
    made = (each for each in declared if each.tool(tool.get("outside", {}))["hash"] == tool["hash"])
    return next((each.revision for each in made), 0)
