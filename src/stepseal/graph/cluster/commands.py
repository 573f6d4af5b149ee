"""A tier's checks on a cluster."""

import os
import tempfile
import threading
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from stepseal.commands.command import RUNNING_VARIABLE, Command, CommandResult
from stepseal.commands.inputs import is_safe_to_write
from stepseal.commands.runner import run_command
from stepseal.commands.watches import start_watches, touched_user_folders, tracked_paths
from stepseal.graph.cluster.calls import Call, ClusterError, Slot, Unfit
from stepseal.graph.cluster.cluster import Cluster
from stepseal.graph.cluster.copies import ChangedMeanwhile, Listing, copy_of, guard_of, lay_out
from stepseal.policy.project import Project
from stepseal.process.programs import MissingProgram, find_program, with_own_scripts
from stepseal.storage.atomic import write_if_changed
from stepseal.storage.digests import digest_bytes, digest_file
from stepseal.storage.files import FileFault, remove_tree
from stepseal.storage.patterns import matching_files


class Output(NamedTuple):
    data: bytes
    digest: str
    executable: bool


class Answer(NamedTuple):
    outcome: CommandResult
    outputs: dict[str, Output]
    changed: list[str]  # the files of the copy that the check changed or removed


class ClusterRunner:
    """A tier's executor. A check that doesn't say what it reads stays on this machine."""

    def __init__(self, project: Project, cluster: Cluster, jobs_here: int) -> None:
        self._project, self._cluster = project, cluster
        self._here = threading.Semaphore(jobs_here)

    def __call__(self, command: Command) -> CommandResult:
        try:
            if command.reads:
                return self._judged(command, *self._ask(command))
        except FileFault:
            pass  # it reads something outside the project, which no copy can hold
        with self._here:
            return run_command(command)

    def _ask(self, command: Command, tries: int = 3) -> tuple[Answer, str]:
        project = self._project
        copy = copy_of(project, project.root, set(command.reads))
        arguments = (replace(command, reads=()), copy.digest, guard_of(project))
        call = Call(f"{__name__}:do_check", arguments, tools=f"check {command.argv[0]}")
        try:
            return self._cluster.call(call, copy.read)
        except ChangedMeanwhile:  # by a check that runs here; this one has not started yet
            if tries == 1:
                raise
            return self._ask(command, tries - 1)

    def _judged(self, command: Command, answer: Answer, worker: str) -> CommandResult:
        root = self._project.root
        if not _are_sound(answer.outputs, command.outputs):
            raise ClusterError(f"the worker {worker} sent files that are not the check's outputs")
        for path, output in answer.outputs.items():
            write_if_changed(root / path, output.data, durable=False)
            if output.executable:
                (root / path).chmod(0o755)
        failure = answer.outcome.failure
        if harmed := self._must_not_change(command, set(answer.changed) - answer.outputs.keys()):
            failure = failure or f"it changed {harmed[0]}, which is an input or is tracked by git"
        where = f"[run on the worker {worker}, in a copy without the files that git ignores]\n"
        return CommandResult(failure and f"{failure} (on {worker})", where + answer.outcome.output)

    def _must_not_change(self, command: Command, changed: set[str]) -> list[str]:
        root = self._project.root
        tracked = tracked_paths(root) if changed else None
        return sorted(changed & {*command.reads, *(tracked or ())})


def do_check(slot: Slot, command: Command, copy: str, guard: dict[str, list[str]]) -> Answer:
    """On a worker."""
    folder = slot.folder / "check"
    root = folder / "project"
    try:
        listing = lay_out(slot, copy, root)
        _require_program(command, root)
        watches = start_watches(Project(root, guard), folder, [])
        env = command.env | {RUNNING_VARIABLE: str(root)}
        home = str(folder / "home")
        outcome = run_command(replace(command, cwd=str(root), env=env, home=home, log=None))
        if touched := touched_user_folders(watches):
            outcome = CommandResult(touched[0], outcome.output)
        outputs = {path: _output(root / path) for path in _matching(root, command.outputs)}
        return Answer(outcome, outputs, list(_changed(root, listing)))
    finally:
        remove_tree(folder, ignore_errors=True)


def _require_program(command: Command, root: Path) -> None:
    word, search_path = command.argv[0], command.env.get("PATH") or os.environ.get("PATH", "")
    try:
        if not os.path.dirname(word) or os.path.isabs(word):
            find_program(word, root, with_own_scripts(search_path))
    except MissingProgram as error:
        raise Unfit(str(error)) from None


def _matching(root: Path, patterns: Collection[str]) -> set[str]:
    paths = {path for pattern in patterns for path in matching_files(root, pattern)}
    return {path for path in paths if os.path.isfile(root / path)}


def _output(file: Path) -> Output:
    data = file.read_bytes()
    return Output(data, digest_bytes(data), bool(file.stat().st_mode & 0o100))


def _changed(root: Path, listing: Listing) -> Iterator[str]:
    for path, (digest, _) in listing.items():
        if not os.path.isfile(root / path) or digest_file(root / path) != digest:
            yield path


def _are_sound(outputs: dict[str, Output], patterns: Collection[str]) -> bool:
    for path, output in outputs.items():
        if not is_safe_to_write(path) or digest_bytes(output.data) != output.digest:
            return False
    # Patterns match files, not names, so the names are tried out in an empty folder.
    with tempfile.TemporaryDirectory(prefix="stepseal-") as folder:
        for path in outputs:
            write_if_changed(Path(folder, path), b"", durable=False)
        return outputs.keys() <= _matching(Path(folder), patterns)
