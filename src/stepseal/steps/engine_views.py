"""For steps 13 and 17 with `engine.sheets`: has Godot paint the views of many models."""

from collections.abc import Callable
from pathlib import Path

from stepseal.engines.godot import pictures
from stepseal.engines.godot.game import GAME_FILE, RES
from stepseal.engines.godot.program import find_godot
from stepseal.engines.godot.scratch import Placed
from stepseal.engines.godot.variant import parse_config, write_config
from stepseal.errors import StepsealError
from stepseal.policy.sections.engine import Engine
from stepseal.steps.import_plan import Plan
from stepseal.steps.job import Job, Outcome
from stepseal.steps.sheet_poses import Draft

_BATCH = 25  # every model's textures are held until its batch is drawn


def draw_in_godot(
    jobs: list[Job], engine: Engine, root: Path, draft: Callable[[Job, float], Draft]
) -> list[Outcome]:
    """`draft` is also given the scale that the model is imported at."""
    godot, outcomes = find_godot(engine, root), [Outcome() for _ in jobs]
    for start in range(0, len(jobs), _BATCH):
        numbers, placed, drafts, scene = [], [], [], None
        for number, job in enumerate(jobs[start : start + _BATCH], start):
            try:
                plan = Plan(job, godot.adapter.dialect)
                model = _with_scene(plan.placed(), job)
                drafts.append(draft(job, float(plan.params.get("nodes/root_scale", 1))))
            except StepsealError as error:
                outcomes[number].failures.append(str(error))
                continue
            numbers.append(number)
            placed.append(model)
            scene = RES + job.bundles["scene"].entry if "scene" in job.bundles else None
        for n, drawn in pictures.draw(godot, placed, [each.views for each in drafts], scene):
            if isinstance(drawn, str):
                outcomes[numbers[n]].failures.append(drawn)
                continue
            version = ".".join(godot.version.split(".")[:2])
            painter = f"drawn by Godot {version} ({drawn.renderer})" + f" in {scene}" * bool(scene)
            outcome = outcomes[numbers[n]] = drafts[n].finish(drawn.shots, painter)
            # They differ from one graphics card to the next, and a record must not.
            for key in ("pixels", "coverage"):
                outcome.numbers.pop(key, None)
            outcome.numbers["drawn_by"] = "godot"
    return outcomes


def _with_scene(model: Placed, job: Job) -> Placed:
    """The model's own files win: the scene may hold the version that is installed."""
    scene = job.bundles["scene"].files if "scene" in job.bundles else {}
    settings = parse_config(scene.get(GAME_FILE, b""), GAME_FILE)
    for name, values in parse_config(model.files.get(GAME_FILE, b""), GAME_FILE).items():
        settings.setdefault(name, {}).update(values)
    return model._replace(files={**scene, **model.files, GAME_FILE: write_config(settings)})
