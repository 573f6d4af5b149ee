"""A command on a cluster: a tier's check, or one of a workload's determinism cells.

The worker runs it in a copy of the project, under the guard, and sends back its result and outputs.
"""

import contextlib
import json
import os
import platform
import tempfile
import threading
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from stepseal.commands.command import MAX_RESULTS, RUNNING_VARIABLE, Command, CommandResult
from stepseal.commands.inputs import Inputs, is_safe_to_write
from stepseal.commands.runner import run_command
from stepseal.commands.watches import start_watches, touched_user_folders, tracked_paths
from stepseal.errors import StepsealError
from stepseal.graph.cluster.calls import Call, ClusterError, Slot, Unfit
from stepseal.graph.cluster.cluster import Cluster
from stepseal.graph.cluster.copies import ChangedMeanwhile, Copy, copy_of, lay_out
from stepseal.graph.cluster.versions import difference
from stepseal.policy.project import Project
from stepseal.receipts import values
from stepseal.receipts.campaign import (
    Campaign,
    NotComparable,
    Options,
    Remote,
    Spread,
    WorkloadFailed,
)
from stepseal.receipts.inputs import workload_inputs
from stepseal.receipts.plan import Workload
from stepseal.receipts.scrub import Scrubber
from stepseal.receipts.workspace import Workspace
from stepseal.storage.atomic import write_if_changed
from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import FileFault, remove_tree


@dataclass(frozen=True)
class Setup:
    """What a worker does once before a workload's cells: check the tools, and run `prepare`."""

    token: str  # new for each campaign, so that `prepare` is never left over from an earlier one
    workload: Workload
    inputs: dict[str, str]
    tools: dict[str, str]


class Output(NamedTuple):
    data: bytes
    digest: str
    executable: bool


class Answer(NamedTuple):
    result: CommandResult
    outputs: dict[str, Output]
    changed: list[str]  # the files of the copy that a check changed or removed


# On a worker: the token of the Setup that each copy is ready for.
_ready: dict[Path, str] = {}


class ClusterRunner:
    """Runs a tier's checks. One that doesn't say what it reads stays on this machine."""

    def __init__(self, project: Project, cluster: Cluster, jobs_here: int) -> None:
        self._project, self._cluster = project, cluster
        self._here = threading.Semaphore(jobs_here)

    def __call__(self, command: Command) -> CommandResult:
        try:
            if command.reads:
                return self._take_answer(command, *self._ask(command))
        except FileFault:
            pass  # it reads something outside the project, which no copy can hold
        with self._here:
            return run_command(command)

    def _ask(self, command: Command, tries: int = 3) -> tuple[Answer, str]:
        copy = copy_of(self._project, self._project.root, set(command.reads))
        try:
            return _send(self._project, self._cluster, command, copy)
        except ChangedMeanwhile:  # by a check that runs here; this one has not started yet
            if tries == 1:
                raise
            return self._ask(command, tries - 1)

    def _take_answer(self, command: Command, answer: Answer, worker: str) -> CommandResult:
        root = self._project.root
        if not _are_sound(answer.outputs, command.outputs):
            raise ClusterError(f"the worker {worker} sent files that are not the check's outputs")
        for path, output in answer.outputs.items():
            write_if_changed(root / path, output.data, durable=False)
            if output.executable:
                (root / path).chmod(0o755)
        result, changed = answer.result, set(answer.changed) - answer.outputs.keys()
        failure = result.failure
        if harmed := changed and changed & {*command.reads, *(tracked_paths(root) or ())}:
            failure = failure or f"it changed {min(harmed)}, which is an input or is tracked by git"
        where = f"[run on the worker {worker}, in a copy without the files that git ignores]\n"
        failure = failure and f"{failure} (on {worker})"
        return replace(result, failure=failure, output=where + result.output)


def spread_over(project: Project, cluster: Cluster) -> Spread:
    """Sends a workload's cells. Its controls and timed pairs stay on this machine."""

    def spread(campaign: Campaign, tools: dict[str, str]) -> Remote:
        inputs = campaign.inputs
        copy = copy_of(project, inputs.root, inputs.files)
        setup = Setup(os.urandom(8).hex(), campaign.workload, inputs.files, _with_system(tools))

        def run(command: Command) -> CommandResult:
            env = dict(command.env.items() - campaign.checkout.env.items())
            try:
                answer, worker = _send(project, cluster, replace(command, env=env), copy, setup)
            except ClusterError as error:
                raise NotComparable(str(error)) from None
            except StepsealError as error:
                raise WorkloadFailed(str(error)) from None
            if command.log:
                log = f"[run on the worker {worker}]\n{answer.result.output}"
                name = f"logs/{Path(command.log).name}"
                campaign.workspace.keep(name, log.encode(errors="backslashreplace"))
            return answer.result

        return Remote(run, cluster.slots())

    return spread


def _send(
    project: Project, cluster: Cluster, command: Command, copy: Copy, setup: Setup | None = None
) -> tuple[Answer, str]:
    arguments = (replace(command, reads=(), log=None), copy.digest, project.guard, setup)
    tools = setup.token if setup else f"check {command.argv[0]}"
    return cluster.call(Call(f"{__name__}:do_command", arguments, tools=tools), copy.read)


def do_command(
    slot: Slot, command: Command, copy: str, guard: tuple[str, ...] | None, setup: Setup | None
) -> Answer:
    """On a worker. A check gets a new copy, and the cells of one campaign share theirs."""
    folder = slot.folder / ("workload" if setup else "check")
    root = folder / "project"
    is_ready = setup is not None and _ready.pop(root, None) == setup.token
    try:
        laid_out = Inputs(root, (), {} if is_ready else lay_out(slot, copy, root))
        project, command = Project(root, {}, guard=guard), replace(command, cwd=str(root))
        watches = start_watches(project, folder, [])
        if setup:
            result, changed = _run_cell(project, command, setup, is_ready), []
        else:
            env = command.env | {RUNNING_VARIABLE: str(root)}
            result = run_command(replace(command, env=env, home=str(folder / "home")))
            changed = list(laid_out.changes())
        if touched := touched_user_folders(watches):
            result = CommandResult(touched[0], result.output)
        # Another worker may have it, unless it is one of the project's own files.
        if result.missing_program and (setup or not _is_project_path(command.argv[0])):
            raise Unfit(result.failure)
        outputs = {path: _output(root / path) for path in Inputs.read(root, command.outputs).files}
        return Answer(result, outputs, changed)
    finally:
        if not setup:
            remove_tree(folder, ignore_errors=True)


def _run_cell(project: Project, command: Command, setup: Setup, is_ready: bool) -> CommandResult:
    assert command.harness
    space = Workspace(project.root, setup.workload.name)
    space.kept.mkdir(parents=True, exist_ok=True)
    inputs = workload_inputs(project.root, setup.workload, setup.inputs)
    folder = space.folder / Path(command.harness.folder).name
    options = Options(guarded=False)
    with Campaign(project, setup.workload, space, inputs, options).watched() as campaign:
        if not is_ready:
            _get_ready(campaign, setup)
        env = campaign.checkout.env | command.env
        harness = replace(command.harness, folder=str(folder))
        result = run_command(replace(command, env=env, home=str(folder / "home"), harness=harness))
    _ready[project.root] = setup.token
    return _scrubbed(result, campaign.scrubber)


def _get_ready(campaign: Campaign, setup: Setup) -> None:
    """It worked on the parent, so a failure here is this machine's."""
    try:
        other = difference(_with_system(campaign.get_ready()), setup.tools)
    except WorkloadFailed as error:
        other = str(error)
    if other:
        raise Unfit(other)


def _with_system(tools: dict[str, str]) -> dict[str, str]:
    """A receipt names one kind of host."""
    return tools | {"the system": f"{platform.system()} {platform.machine()}"}


def _scrubbed(result: CommandResult, scrubber: Scrubber) -> CommandResult:
    """The parent doesn't know this machine's paths and names, which must not reach the evidence."""

    def scrub(data: bytes | None) -> bytes | None:
        with contextlib.suppress(ValueError):  # the parent says what is wrong with it
            if data and len(data) <= MAX_RESULTS:
                tidy = values.storable(values.parse_object(data), scrubber.result)
                return json.dumps(tidy, ensure_ascii=False, separators=(",", ":")).encode()
        return data

    return replace(
        result,
        output=scrubber.log(result.output),
        results=scrub(result.results),
        measurements=scrub(result.measurements),
    )


def _is_project_path(program: str) -> bool:
    return bool(os.path.dirname(program)) and not os.path.isabs(program)


def _output(file: Path) -> Output:
    data = file.read_bytes()
    return Output(data, digest_bytes(data), bool(file.stat().st_mode & 0o100))


def _are_sound(outputs: dict[str, Output], patterns: Collection[str]) -> bool:
    for path, output in outputs.items():
        if not is_safe_to_write(path) or digest_bytes(output.data) != output.digest:
            return False
    # Patterns match files, not names, so the names are tried out in an empty folder.
    with tempfile.TemporaryDirectory(prefix="stepseal-") as folder:
        for path in outputs:
            write_if_changed(Path(folder, path), b"", durable=False)
        return outputs.keys() <= Inputs.read(Path(folder), list(patterns)).files.keys()
