"""A workload's receipts in git's history: what has changed since one, and a claim over time."""

import contextlib
from pathlib import Path
from typing import NamedTuple

from stepseal.policy.project import Project
from stepseal.process.git import git, git_line, in_git
from stepseal.receipts import store
from stepseal.receipts.changes import Change, Side, changed_results, side_with_trace, stored_side
from stepseal.receipts.receipt import DamagedEvidence, Receipt, parse_receipt
from stepseal.receipts.trace import unpack

MOST_RECEIPTS = 40


class Committed(NamedTuple):
    commit: str
    date: str  # of the commit, as 2026-01-31
    receipt: Receipt


def committed_receipts(root: Path, workload: str) -> list[Committed]:
    """Each version in HEAD's own line of commits, oldest first."""
    words = ("log", "--first-parent", "--no-show-signature", f"-{MOST_RECEIPTS}", "--format=%H %cs")
    path = f":(literal){store.FOLDER}/{workload}{store.RECEIPT_SUFFIX}"
    log = git_line(root, *words, "--", path) if in_git(root) else None
    rows = (line.split() for line in reversed((log or "").splitlines()))
    found = ((commit, date, receipt_at(root, commit, workload)) for commit, date in rows)
    return [Committed(commit, date, receipt) for commit, date, receipt in found if receipt]


def receipt_at(root: Path, commit: str, workload: str) -> Receipt | None:
    with contextlib.suppress(DamagedEvidence):
        return parse_receipt(_file_at(root, commit, workload + store.RECEIPT_SUFFIX))
    return None


def changes_since(root: Path, commit: str, workload: str) -> list[Change] | None:
    """None unless there is a whole receipt both then and now."""
    old, new = _side_at(root, commit, workload), stored_side(store.Evidence.of(root, workload))
    return changed_results(old, new) if old and new else None


def all_changes_since(project: Project, commit: str) -> dict[str, list[Change]]:
    """By workload, for those whose results differ."""
    found = {name: changes_since(project.root, commit, name) for name in project.workloads}
    return {name: changes for name, changes in found.items() if changes}


def _side_at(root: Path, commit: str, workload: str) -> Side | None:
    if not (receipt := receipt_at(root, commit, workload)):
        return None
    name = workload + store.TRACE_SUFFIX
    return side_with_trace(receipt.results, lambda: unpack(_file_at(root, commit, name)))


def _file_at(root: Path, commit: str, name: str) -> bytes:
    return git(root, "cat-file", "blob", f"{commit}:./{store.FOLDER}/{name}") or b""
