"""The graph that `doit` is given, with the same results as the `stepseal` command."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from stepseal.build.builder import Builder
from stepseal.cores import every_core
from stepseal.graph.models import last_tasks, model_tasks, why_build
from stepseal.graph.patches import NO_FILE, Reporter, patch_commands
from stepseal.graph.project_tasks import project_tasks
from stepseal.graph.receipts import receipt_tasks
from stepseal.graph.releases import GROUP, release_tasks
from stepseal.graph.tasks import Schedule, Task, TaskDict
from stepseal.graph.tiers import tiers_for_doit
from stepseal.pipeline import BUILT

# doit holds this list before the project is loaded, so `all_tasks` fills it in place.
_default_tasks = ["install"]


def config() -> dict[str, Any]:
    patch_commands()
    return {
        "default_tasks": _default_tasks,
        "backend": "sqlite3",
        "dep_file": NO_FILE,
        "par_type": "thread",
        "num_process": every_core(),
        "continue": True,
        "reporter": Reporter,
    }


def all_tasks(
    builder: Builder,
    build: Callable[[], bool],
    gate: Callable[[], bool],
    install: Callable[[], bool],
) -> Iterator[Task | TaskDict]:
    """The three callables do the work, print, and say whether all passed."""
    project, built = builder.project, [True]
    named: list[str] = []

    def prepare(schedule: Schedule) -> None:
        named[:] = schedule.named
        builder.will_finish = any(t.name == "build" for t in schedule.reached(named, set()))
        if schedule.always:
            builder.plan.forced = BUILT

    def build_all() -> bool:
        built[0] = build()
        # A failed `build` would stop `install`, which must still install the other models.
        return built[0] or ("install" in named and set(named) <= {"build", "install"})

    through = dict.fromkeys(project.models, BUILT[-1])
    steps, why = list(model_tasks(builder, through)), partial(why_build, builder.plan)
    members = [task.name for task in steps if task.subtask_of]
    about = "One task for each model and step."
    yield Task("model", None, members, why=why, doc=about, has_subtask=True)
    yield from steps
    about = "Run every stale step that a machine can do."
    last_steps = last_tasks(builder, through)
    yield Task("build", build_all, last_steps, why=why, prepare=prepare, doc=about)
    yield Task("gate", gate, doc="Judge every model from its files.")
    about = "Build, gate, and install the models that pass."
    yield Task("install", lambda: install() and built[0], ["build"], doc=about)
    tiers = tiers_for_doit(project)
    lowest = [check.tier for check in tiers.checks.values() if check.built_in != "audit"][:1]
    _default_tasks[:] = lowest if lowest and not project.models else ["install"]
    yield from tiers.tasks.values()
    yield from receipt_tasks(project)
    own = project_tasks(project)
    # A project may have a task of that name from before stepseal did.
    if all(task["basename"] != GROUP for task in own):
        yield from release_tasks(project)
    yield from own
