"""A workload's determinism cells on a cluster. Its controls and timed pairs stay on the parent."""

import contextlib
import json
import os
import platform
from dataclasses import dataclass, replace
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.graph.cluster.calls import Call, ClusterError, Slot, Unfit
from stepseal.graph.cluster.cluster import Cluster
from stepseal.graph.cluster.copies import copy_of, guard_of, lay_out
from stepseal.graph.cluster.versions import difference
from stepseal.policy.project import Project
from stepseal.receipts import campaign, values
from stepseal.receipts.bench import Bench, Elsewhere, NotComparable, Spread, WorkloadFailed
from stepseal.receipts.cell import MAX_RESULTS, Request, Result, run_cell
from stepseal.receipts.plan import Workload
from stepseal.receipts.scrub import Scrubber
from stepseal.receipts.workspace import Workspace


@dataclass(frozen=True)
class Setup:
    """All that a worker needs to get ready for a workload's cells."""

    token: str  # new for each campaign, so that `prepare` is never left over from an earlier one
    workload: Workload
    copy: str
    inputs: dict[str, str]
    tools: dict[str, str]
    guard: dict[str, list[str]]


# On a worker: the campaign that this slot's copy has been prepared for.
_prepared: dict[Path, str] = {}


def spread_over(project: Project, cluster: Cluster) -> Spread:
    def spread(bench: Bench, tools: dict[str, str]) -> Elsewhere:
        copy, token = copy_of(project, bench.site.root, bench.files), os.urandom(8).hex()
        tools = tools | _kind_of_machine()
        setup = Setup(token, bench.workload, copy.digest, bench.files, tools, guard_of(project))

        def execute(request: Request) -> Result:
            env = dict(request.env.items() - bench.site.env.items())
            call = Call(f"{__name__}:do_cell", (setup, replace(request, env=env)), tools=token)
            try:
                result, worker = cluster.call(call, copy.read)
            except ClusterError as error:
                raise NotComparable(str(error)) from None
            except StepsealError as error:
                raise WorkloadFailed(str(error)) from None
            if request.log:
                log = f"[run on the worker {worker}]\n{result.output}"
                name = f"logs/{Path(request.log).name}"
                bench.workspace.keep(name, log.encode(errors="backslashreplace"))
            return result

        return Elsewhere(execute, cluster.slots())

    return spread


def do_cell(slot: Slot, setup: Setup, request: Request) -> Result:
    """On a worker, with the same guard and the same watch on the inputs as on the parent."""
    root = slot.folder / "workload"
    is_new = _prepared.pop(root, None) != setup.token
    if is_new:
        lay_out(slot, setup.copy, root)
    project, space = Project(root, setup.guard), Workspace(root, setup.workload.name)
    space.kept.mkdir(parents=True, exist_ok=True)
    with campaign.bench_for(
        project, setup.workload, space, setup.inputs, campaign.Options()
    ) as bench:
        if is_new:
            _get_ready(bench, setup)
        folder, env = space.folder / Path(request.folder).name, bench.site.env | request.env
        result = run_cell(replace(request, cwd=str(root), folder=str(folder), env=env, log=None))
    _prepared[root] = setup.token
    if result.missing_program:
        raise Unfit(result.missing_program)
    return _scrubbed(result, bench.scrubber)


def _get_ready(bench: Bench, setup: Setup) -> None:
    """It worked on the parent, so a failure here is this machine's."""
    try:
        other = difference(campaign.make_ready(bench) | _kind_of_machine(), setup.tools)
    except WorkloadFailed as error:
        other = str(error)
    if other:
        raise Unfit(other)


def _kind_of_machine() -> dict[str, str]:
    """A receipt names one kind of host."""
    return {"the system": f"{platform.system()} {platform.machine()}"}


def _scrubbed(result: Result, scrubber: Scrubber) -> Result:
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
