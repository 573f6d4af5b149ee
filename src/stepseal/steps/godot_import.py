"""Step 15: the model as the game imports it, with a real Godot or by Godot's known rules."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from stepseal.engines import builtin
from stepseal.engines.godot import godot4
from stepseal.engines.godot.adapter import NAME_KINDS, Arrival, Dialect
from stepseal.engines.godot.dependencies import ATTACHED_SCRIPTS
from stepseal.engines.godot.images import image_names, inner_names
from stepseal.engines.godot.scene import scene_of
from stepseal.engines.godot.settings import SEPARATOR, label
from stepseal.engines.godot.sidecars import NOT_IMPORTED, SCENE, as_text, unknown
from stepseal.errors import StepsealError
from stepseal.gltf.faults import reading
from stepseal.gltf.sockets import missing_sockets
from stepseal.policy.sections.engine import Engine
from stepseal.rules.subject import Subject
from stepseal.steps.arrival import class_faults, engine_sockets, hold_against_file, missing_clips
from stepseal.steps.import_plan import Plan
from stepseal.steps.job import Job, Outcome
from stepseal.storage.digests import digest_table
from stepseal.wording import listing

_REAL_ENGINE = "set engine: {kind: godot} for a real import"
_CLIPS_ONLY = "animation_library"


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
    adapter = godot.adapter
    outcomes = [Outcome({"engine": engine.kind}, outside={"godot": godot.version}) for _ in jobs]
    planned, models = [], []
    for job, outcome in zip(jobs, outcomes, strict=True):
        try:
            plans = _plans(job, adapter.dialect, outcome)
            # Godot 3 would load a Draco mesh as the right number of triangles, all at one point.
            if plans[0].unsupported and not adapter.dialect.checks_extensions:
                outcome.failures += plans[0].unsupported
                continue
            models += [plan.placed(apart=adapter.shares_materials) for plan in plans]
            planned.append((plans, outcome))
        except StepsealError as error:
            outcome.failures.append(str(error))
    with ThreadPoolExecutor(1) as spare:
        spare.submit(_forecast_bounds, [plans[0] for plans, _ in planned])
        arrivals = iter(import_models(godot, models))
    for plans, outcome in planned:
        arrived = [_renamed_textures(plan, next(arrivals)) for plan in plans]
        try:
            _judge(plans, arrived, outcome)
        except StepsealError as error:
            outcome.failures.append(str(error))
    return outcomes


def _forecast_bounds(plans: list[Plan]) -> None:
    """While Godot works. Each plan keeps its own, and a fault comes up again in its turn."""
    for plan in plans:
        with suppress(StepsealError):
            _ = plan.bounds, plan.textures


def _plans(job: Job, dialect: Dialect, outcome: Outcome) -> list[Plan]:
    """For the model, then for each of its other files that has settings of its own."""
    plan = Plan(job, dialect)
    outcome.numbers["settings"] = settings = plan.in_game.get("settings", {})
    if plan.importer in NOT_IMPORTED:
        raise StepsealError(
            f'{plan.path}.import has importer="{plan.importer}", so the game can\'t load it; '
            "in Godot's Import dock, import it as a Scene"
        )
    with reading(plan.bundle.entry, "the scene"):
        outcome.failures += missing_sockets(plan.document, job.policy["sockets"])
    if plan.expected.empty:
        outcome.failures.append(
            "no mesh would be left in Godot; the default scene needs one not marked -noimp"
        )
    for warning in plan.expected.warnings:
        outcome.warn("import_names", warning)
    for message in _outside_the_model(plan):
        outcome.warn("import_changes", message)
    with_settings = {each.partition(SEPARATOR)[0] for each in settings}
    extras = [
        Plan(job, dialect, name) for name in plan.in_game.get("extras", ()) if name in with_settings
    ]
    return [plan, *(extra for extra in extras if extra.importer not in NOT_IMPORTED)]


def _outside_the_model(plan: Plan) -> Iterator[str]:
    in_game = plan.in_game
    for path in in_game.get("overrides", ()):
        yield (
            f"Godot draws res://{path} in place of the model's own picture; if that isn't meant, "
            "delete the file and its .import"
        )
    for path in in_game.get("swapped_meshes", ()):
        yield (
            f"res://{path} is not a mesh of the model, and the game draws it until Godot imports "
            "the model again; do that now"
        )
    if files := in_game.get("unextracted"):
        yield f"Godot has yet to extract {listing(files)}; import the model, then build again"
    if plugins := in_game.get("plugins"):
        yield f"{listing(plugins)} may change each import; its scripts are sealed, but were not run"


def _with_builtin(job: Job) -> Outcome:
    outcome = Outcome({"engine": "builtin"})
    try:
        plans = _plans(job, godot4.ADAPTER.dialect, outcome)
        plan = plans[0]
        outcome.failures += plan.unsupported + plan.refusals
        for doubt in plan.doubts:
            outcome.warn("import_unchecked", doubt)
        if unapplied := dict.fromkeys(key for each in plans for key in each.unapplied):
            message = f"builtin can't tell the effect of {listing(unapplied)}; {_REAL_ENGINE}"
            outcome.warn("import_unchecked", message)
        if not outcome.failures:
            _count_again(plan, outcome)
        if not outcome.failures:
            _record(plans, [_forecast_arrival(each) for each in plans], outcome)
    except StepsealError as error:
        outcome.failures.append(str(error))
    return outcome


def _count_again(plan: Plan, outcome: Outcome) -> None:
    plan.asset.primitives()  # raises on data that no importer could use; trimesh would accept some
    try:
        with reading(plan.bundle.entry, "buffers"):
            outcome.failures += filter(None, [builtin.disagreement(plan.asset)])
    except builtin.BlindSpot:
        outcome.warn(
            "import_unchecked",
            "the independent importer can't read this kind of file, so only Godot's known rules "
            f"were applied; {_REAL_ENGINE}",
        )


def _forecast_arrival(plan: Plan) -> Arrival:
    scene = scene_of(plan.document, plan.expected, plan.params)
    if plan.importer == _CLIPS_ONLY:
        return Arrival(names={kind: [] for kind in NAME_KINDS} | {"clips": scene["clips"]})
    return Arrival(
        triangles=plan.expected.triangles,
        names={kind: scene[kind] for kind in NAME_KINDS},
        bounds=plan.bounds,
        textures=plan.textures,
    )


def _renamed_textures(plan: Plan, arrival: Arrival) -> Arrival:
    """An extracted image goes by its name in the model, so that a new file name loses nothing."""
    if arrival.textures is None:
        return arrival
    names = image_names(plan.document)
    inner = zip(inner_names(plan.document), names, strict=True)
    own = {key: name for key, name in inner if key not in names}
    own |= {file: names[index] for index, file in plan.extracted.items()}
    return replace(arrival, textures={own.get(k, k): size for k, size in arrival.textures.items()})


def _judge(plans: list[Plan], arrivals: list[Arrival], outcome: Outcome) -> None:
    plan, arrival = plans[0], arrivals[0]
    if fault := next((each.fault for each in arrivals if each.fault), None):
        outcome.failures += [*plan.unsupported, *plan.refusals, fault]
        return
    if plan.importer == SCENE:
        hold_against_file(plan, arrival, outcome)
    _record(plans, arrivals, outcome)


def _record(plans: list[Plan], arrivals: list[Arrival], outcome: Outcome) -> None:
    """What is the same under every engine: the class's demands, and the record's numbers."""
    plan, arrival, policy = plans[0], arrivals[0], plans[0].job.policy
    if arrival.bounds is None and arrival.triangles:
        arrival = replace(arrival, bounds=plan.bounds)
    swapped = max(plan.in_game.get("swapped_meshes", {}).values(), default=0)
    outcome.failures += plan.moved_instances()
    outcome.failures += class_faults(
        policy, replace(arrival, triangles=max(arrival.triangles, swapped))
    )
    outcome.failures += missing_clips(policy, arrival.names["clips"])
    limits = {key: value for key, value in policy.items() if key in ("cap", "texture_size")}
    limits["size"] = {key: sides for key, sides in policy.get("size", {}).items() if key == "max"}
    for extra, arrived in zip(plans[1:], arrivals[1:], strict=True):
        outcome.failures += (f"{extra.path}: {fault}" for fault in class_faults(limits, arrived))
    outcome.findings += Subject(plan.asset, policy).findings("godot_import")
    corners = [[round(n, 5) + 0 for n in corner] for corner in arrival.bounds or ()]
    textures = dict(sorted((arrival.textures or {}).items()))
    outcome.numbers |= {
        "triangles": arrival.triangles,
        "sockets": engine_sockets(plan, arrival, outcome),
        "scene": {
            **arrival.names,
            "textures": list(textures),
            "bounds": dict(zip(("min", "max"), corners, strict=True)) if corners else None,
        },
        "texture_sizes": textures,
        "result": _result(plans, arrivals),
    }
    # With no sidecar in the game yet, the engine's own shows the defaults that we don't know.
    written = unknown(arrival.settings) if arrival.digest else {}
    others = {label(key, plan.bundle.entry): as_text(value) for key, value in written.items()}
    if others := others | plan.in_game.get("other_settings", {}):
        outcome.numbers["other_settings"] = others


def _result(plans: list[Plan], arrivals: list[Arrival]) -> str:
    """A digest of what Godot makes. A setting whose effect was not seen counts as a change."""
    settings = plans[0].in_game.get("settings", {})
    if not all(arrival.digest for arrival in arrivals):
        return digest_table({"": plans[0].bundle.digest, **settings})
    unseen = (*ATTACHED_SCRIPTS, "importer")
    is_blind = plans[0].in_game.get("swapped_meshes") or plans[0].in_game.get("plugins")
    counted = {k: v for k, v in settings.items() if is_blind or k.endswith(unseen)}
    made = {plan.bundle.entry: str(each.digest) for plan, each in zip(plans, arrivals, strict=True)}
    return digest_table(made | counted)
