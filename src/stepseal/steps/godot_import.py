"""Step 15: the model arrives in the engine with its triangles, textures and sockets."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from stepseal.engines import builtin
from stepseal.engines.godot import godot4, obstacles
from stepseal.engines.godot.adapter import Arrival, Dialect
from stepseal.engines.godot.forecast import Document, Forecast, find_arrived, forecast
from stepseal.errors import StepsealError
from stepseal.gltf.asset import load
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import parse
from stepseal.gltf.count import count_triangles
from stepseal.gltf.faults import reading
from stepseal.gltf.references import references
from stepseal.gltf.sockets import ORIGIN, find_sockets, missing_sockets
from stepseal.policy.project import Engine
from stepseal.steps.job import Job, Outcome


@dataclass(frozen=True)
class _Plan:
    bundle: Bundle  # the entry and what it references, without its levels of detail
    document: Document
    expected: Forecast
    sockets: dict[str, str | None]
    refusals: list[str]
    doubts: list[str]
    unsupported: list[str]
    outcome: Outcome


def run(job: Job) -> Outcome:
    """With `builtin`. A real engine needs a project to work in: see `run_batch`."""
    if job.policy["engine"] != "builtin":
        raise ValueError(f"the engine {job.policy['engine']} runs only through run_batch")
    return _with_builtin(job)


def run_batch(jobs: list[Job], engine: Engine, root: Path) -> list[Outcome]:
    """An outcome for each job, in order. Raises only if the engine itself can't be used."""
    if engine.kind == "builtin" or not jobs:
        return [_with_builtin(job) for job in jobs]
    from stepseal.engines.godot.batch import import_models
    from stepseal.engines.godot.program import find_godot

    godot = find_godot(engine, root)
    dialect = godot.adapter.dialect
    outcomes, plans = [], []
    for job in jobs:
        outcomes.append(Outcome({"engine": engine.kind}, outside={"godot": godot.version}))
        try:
            plan = _plan(job, dialect, outcomes[-1])
        except StepsealError as error:
            outcomes[-1].failures.append(str(error))
            continue
        # Godot 3 would load a Draco mesh as the right number of triangles, all at one point.
        if plan.unsupported and not dialect.checks_extensions:
            plan.outcome.failures += plan.unsupported
        else:
            plans.append(plan)
    arrivals = import_models(godot, [plan.bundle for plan in plans])
    for plan, arrival in zip(plans, arrivals, strict=True):
        _judge(plan, arrival)
    return outcomes


def _plan(job: Job, dialect: Dialect, outcome: Outcome) -> _Plan:
    bundle = job.bundle
    document = parse(bundle.data, bundle.entry).document
    paths = [bundle.path_of(reference) for reference in references(document)]
    for path in paths:
        # Godot would carry on without a texture, and without an error.
        if path not in bundle.files:
            alike = [name for name in bundle.files if name.casefold() == path.casefold()]
            fix = f"the file is spelt {alike[0]}" if alike else "put it there"
            raise StepsealError(f"{bundle.entry} needs {path}, which is missing; {fix}")
    count_triangles(document)
    with reading(bundle.entry, "the scene"):
        declared, expected = job.policy["sockets"], forecast(document, dialect)
        outcome.failures += missing_sockets(document, declared)
        outcome.warnings += expected.warnings
        if expected.empty:
            outcome.failures.append(
                "no mesh would be left in Godot; the default scene needs one not marked -noimp"
            )
        return _Plan(
            Bundle(bundle.entry, {path: bundle.files[path] for path in (bundle.entry, *paths)}),
            document,
            expected,
            find_sockets(document, declared),
            list(obstacles.refusals(document)),
            list(obstacles.doubts(document)),
            obstacles.unsupported_extensions(document, dialect),
            outcome,
        )


def _with_builtin(job: Job) -> Outcome:
    outcome = Outcome({"engine": "builtin"})
    try:
        plan = _plan(job, godot4.ADAPTER.dialect, outcome)
        outcome.failures += plan.unsupported + plan.refusals
        outcome.warnings += plan.doubts
        if not outcome.failures:
            _count_again(job.bundle, outcome)
    except StepsealError as error:
        outcome.failures.append(str(error))
        return outcome
    outcome.numbers["triangles"] = plan.expected.triangles
    _judge_sockets(plan, plan.expected.names.values())
    return outcome


def _count_again(bundle: Bundle, outcome: Outcome) -> None:
    asset = load(bundle)
    asset.primitives()  # raises on data that no importer could use; trimesh would accept some
    try:
        with reading(bundle.entry, "buffers"):
            outcome.failures += filter(None, [builtin.disagreement(asset)])
    except builtin.BlindSpot:
        outcome.warnings.append(
            "the independent importer can't read this kind of file, so only Godot's known rules "
            "were applied; set engine: {kind: godot} for a real import"
        )


def _judge(plan: _Plan, arrival: Arrival) -> None:
    outcome, expected = plan.outcome, plan.expected
    causes = plan.unsupported + plan.refusals
    if arrival.fault:
        outcome.failures += [*causes, arrival.fault]
        return
    outcome.numbers["triangles"] = arrival.triangles
    if arrival.triangles != expected.triangles:
        why = "; also, ".join(causes + plan.doubts) or "open the model in Godot to see what differs"
        outcome.failures.append(
            f"Godot draws {arrival.triangles:,} triangles, not {expected.triangles:,}: {why}"
        )
    elif arrival.textured < expected.textured:
        outcome.failures.append(
            f"Godot lost the colour texture of {expected.textured - arrival.textured:,} triangles; "
            "save the model's images as PNG or JPEG, in a folder whose name starts with no dot"
        )
    _judge_sockets(plan, arrival.names)


def _judge_sockets(plan: _Plan, names: Iterable[str]) -> None:
    """Records what the engine calls each socket, which is what a game's script must use."""
    found = plan.outcome.numbers["sockets"] = {}
    for socket, node in plan.sockets.items():
        if node is None or node == ORIGIN:
            found[socket] = node
            continue
        index = [each.get("name") for each in plan.document["nodes"]].index(node)
        found[socket] = find_arrived(index, node, plan.expected, names)
        if found[socket] is None:
            plan.outcome.failures.append(
                f"the socket {socket} (the node {node}) is not in Godot's scene; give it a plain "
                "name, and keep it out of branches that end in -noimp"
            )
