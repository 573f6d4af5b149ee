"""A workload's inputs: those that it lists, those that its commands name, and hidden files.

A receipt with no `written` list is from a release that recorded only the listed ones.
"""

import os
import time
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from stepseal.commands.inputs import (
    Inputs,
    differences,
    is_safe_to_write,
    portable_digest,
    portable_file_digest,
)
from stepseal.commands.named import hidden_files, is_source, named_files, settings_of_game
from stepseal.engines.godot.command_line import godot_words
from stepseal.receipts import store
from stepseal.receipts.plan import Workload
from stepseal.receipts.receipt import Receipt
from stepseal.storage.paths import CACHE_FOLDER, as_posix

_NEVER_INPUTS = {CACHE_FOLDER, "__pycache__", ".git"}
_OUTPUT_OPTIONS = ("-o", "--out", "--output")
_LEAST_RUN_SECONDS = 0.05  # files that are closer in time were copied together


def workload_inputs(root: Path, workload: Workload, files: dict[str, str] | None = None) -> Inputs:
    """Give `files` when their digests are known already."""
    patterns = workload.entry.inputs
    if files is not None:
        return Inputs(root, patterns, files, portable=True, ignore=_is_never_input)
    listed = Inputs.read(root, patterns, portable=True, ignore=_is_never_input)
    unlisted = _unlisted(root, workload, listed.files)
    found = listed.files | {path: portable_file_digest(root, path) for path in unlisted}
    return replace(listed, files=dict(sorted(found.items())))


class WrittenFiles:
    """Tells a run's outputs from its inputs, among the files that `inputs` does not list."""

    def __init__(self, root: Path, workload: Workload) -> None:
        self._root, self._workload = root, workload
        self._before = self._times()
        # The program in `run` may well be what `prepare` builds.
        first = workload.entry.prepare or workload.entry.run
        self.possible = {path for path in self._before if not is_source(path, first)}

    def after_run(self, earlier: Receipt | None) -> set[str]:
        """What `earlier` saw written still counts, since `make` leaves a current file alone."""
        now = self._times()
        changed = {path for path in self.possible if now.get(path) != self._before[path]}
        built = earlier.inputs.written if earlier and self._workload.entry.prepare else None
        known = self.possible.intersection(built or ())
        return changed | known | (now.keys() - self._before.keys())

    def _times(self) -> dict[str, tuple[int, int]]:
        listed = Inputs.listed(self._root, self._workload.entry.inputs)
        return {
            path: ((status := os.stat(self._root / path)).st_mtime_ns, status.st_ctime_ns)
            for path in _unlisted(self._root, self._workload, listed)
        }


def input_changes(root: Path, workload: Workload, receipt: Receipt) -> list[str]:
    recorded = receipt.inputs
    today = workload_inputs(root, workload).files
    changes = differences(recorded.files, today)
    for path in recorded.written or ():
        changes.pop(path, None)
    added = [path for path, how in changes.items() if how == "was added"]
    if recorded.written is None and added:
        named, listed = _named(root, workload), Inputs.listed(root, workload.entry.inputs)
        for path in added:
            if path in listed and not path.endswith(".import"):
                continue
            same = _is_as_qualified(root, path, today[path], receipt)
            if same or (same is None and path not in named):
                del changes[path]
            else:
                changes[path] = "may have changed (the receipt has no digest of it)"
    # Godot makes up a .uid at the first import, and it changes no result.
    return [
        f"{path} {how}"
        for path, how in changes.items()
        if how == "changed" or not path.endswith(".uid")
    ]


def _is_as_qualified(root: Path, path: str, digest: str, receipt: Receipt) -> bool | None:
    """Whether a file that the receipt left out is as it was then. None if nothing shows it."""
    from stepseal.process.git import git, git_line, in_git

    file = store.Evidence.of(root, receipt.workload).receipt_path
    if not file.exists():
        return None
    name, commit, committed = file.relative_to(root).as_posix(), "", ""
    if in_git(root) and git(root, "status", "--porcelain", "--", name) == b"":
        last = git_line(root, "log", "-1", "--format=%H %ct", "--", name) or ""
        commit, _, committed = last.partition(" ")
    # Times count only for the very file that `qualify` wrote, not for a later checkout or copy.
    written, status = file.stat().st_mtime, os.stat(root / path)
    is_original = time.strftime("%Y-%m-%d", time.gmtime(written)) == receipt.context.date
    is_original &= not committed or written < int(committed) + 1
    is_original &= status.st_mtime < written - _LEAST_RUN_SECONDS
    if is_original and status.st_ctime < written:
        return True
    # The tree may have been dirty, so ask both the commit before the run and the one after it.
    copies = [
        git(root, "show", f"{each}:./{path}") for each in (receipt.context.commit, commit) if each
    ]
    same = [copy is not None and portable_digest([copy]) == digest for copy in copies]
    if commit and copies[-1] is not None and not same[-1]:
        return False
    return (len(same) == 2 and all(same)) or None


def _commands(workload: Workload) -> Iterator[list[str]]:
    entry = workload.entry
    arms = (arm.run for claim in workload.claims for arm in claim.arms.values())
    controls = (control.run for control in entry.controls.values())
    return filter(None, (entry.run, entry.prepare, *arms, *controls))


def _named(root: Path, workload: Workload) -> set[str]:
    commands = list(_commands(workload))
    pairs = [pair for argv in commands for pair in pairwise(argv)]
    made = {as_posix(word) for option, word in pairs if option in _OUTPUT_OPTIONS}
    return {path for argv in commands for path in named_files(root, argv)} - made


def _unlisted(root: Path, workload: Workload, listed: Collection[str]) -> list[str]:
    found = {*_named(root, workload), *hidden_files(root, workload.entry.inputs)}
    for argv in _commands(workload):
        if count := godot_words(argv):
            found.update(settings_of_game(root, argv[count:]))
    paths = {p for p in found if p not in listed and is_safe_to_write(p) and not _is_never_input(p)}
    # A clone would not have what git ignores, such as a built program.
    doubtful = sorted(path for path in paths if not is_source(path, ()))
    return sorted(paths.difference(_ignored(root, doubtful) if doubtful else ()))


def _ignored(root: Path, paths: list[str]) -> Iterator[str]:
    from stepseal.process.git import git_paths, in_git  # `verify` seldom needs them

    ask = ("--literal-pathspecs", "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
    for start in range(0, len(paths), 100) if in_git(root) else ():
        yield from git_paths(root, *ask, "--", *paths[start : start + 100]) or ()


def _is_never_input(path: str) -> bool:
    # A wide pattern must not take in what qualifying itself writes.
    return store.is_evidence(path) or not _NEVER_INPUTS.isdisjoint(path.split("/"))
