"""A doit task for each model and step, and one for each step that is done in a batch."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial

from stepseal.build.builder import Builder
from stepseal.build.executor import Executor
from stepseal.build.plan import Plan, steps_through
from stepseal.build.summary import BuildSummary, Listener
from stepseal.cores import every_core
from stepseal.errors import StepsealError
from stepseal.graph.runner import run_tasks
from stepseal.graph.tasks import Task
from stepseal.pipeline import BUILT, MAKERS, SEALED
from stepseal.pipeline.step import Step

_Why = Callable[[str, Step], str | None]  # given a model's name


def build(plan: Plan, executor: Executor, listener: Listener, jobs: int) -> BuildSummary:
    """Hands doit only the models that the plan found stale."""
    builder = Builder(plan, executor, listener)
    try:
        builder.prepare()
        if plan.through:
            builder.has_spare_core = len(plan.through) < min(jobs, every_core())
            tasks = list(model_tasks(builder, plan.through, merged=True))
            run_tasks(tasks, last_tasks(builder, _in_order(plan, jobs)), jobs)
        return builder.finish([model.name for model in plan.models if model.name in plan.through])
    finally:
        builder.close()


def _in_order(plan: Plan, jobs: int) -> dict[str, Step]:
    """With several workers the largest go first, so that none is left alone with one at the end."""

    def size(name: str) -> int:
        with suppress(StepsealError):
            if jobs > 1 and (source := plan.project.models[name].source):
                return plan.snapshot.files.stat(source).st_size
        return 0

    return {name: plan.through[name] for name in sorted(plan.through, key=size, reverse=True)}


def task_name(model: str, step: Step) -> str:
    # doit reads an = in a name as a variable.
    safe = model.replace("%", "%25").replace("=", "%3D")
    return f"model:{safe}:{step.number:02}_{step.name}"


def last_tasks(builder: Builder, through: Mapping[str, Step]) -> list[str]:
    """What a whole build depends on."""
    names = (
        _batch_name(step) if (step := _last_batched(builder, last)) else task_name(name, last)
        for name, last in through.items()
    )
    return list(dict.fromkeys(names))


def _last_batched(builder: Builder, last: Step) -> Step | None:
    """Its task also does the steps after it, whose own tasks would import one model at a time."""
    steps = reversed(steps_through(last))
    return next((step for step in steps if step.is_batched(builder.project)), None)


def model_tasks(
    builder: Builder, through: Mapping[str, Step], *, merged: bool = False
) -> Iterator[Task]:
    """With `merged`, a step that no other model or batch waits for is done by the next task."""
    models = builder.project.models
    wanted = {step.needs(models[name]) for name in through for step in BUILT} if merged else ()
    batches: dict[Step, dict[str, list[str]]] = {}  # a step -> each model's tasks before it
    why = partial(_why_step, cache(builder.why))
    for name, last in through.items():
        before: list[str] = []
        batch: list[str] = []
        steps, needed, passed = steps_through(last), [], []
        for step, following in zip(steps, (*steps[1:], None), strict=True):
            if (other := step.needs(models[name])) and other in through:
                needed.append(task_name(other, SEALED[-1]))
            passed.append(step)
            is_awaited = step is SEALED[-1] and name in wanted
            if merged and following and not is_awaited:
                is_near_batch = any(each.is_batched(builder.project) for each in (step, following))
                if not is_near_batch:
                    continue
            yield Task(
                task_name(name, step),
                partial(_advance_all if merged else _advance, builder, name, *passed),
                [*before, *needed],
                why=partial(why, name, step),
                uptodate=[] if merged else [partial(_is_fresh, builder, name, step)],
                subtask_of="model",
            )
            if step.is_batched(builder.project):
                # After an earlier batch, wait for that, and not for its steps one at a time.
                earlier = [_batch_name(each) for each in batches if name in batches[each]]
                batch = batches.setdefault(step, {})[name] = [*(earlier or before), *needed]
            else:
                batch += needed
            before, needed, passed = [task_name(name, step)], [], []
    for step, members in batches.items():
        yield Task(
            _batch_name(step),
            partial(_advance_batch, builder, {name: through[name] for name in members}, step),
            list(dict.fromkeys(task for after in members.values() for task in after)),
            why=partial(_why_batch, why, list(members), step),
            doc=f"Run {step.label} for all models that need it, in one start of its program.",
        )


def why_build(plan: Plan) -> str | None:
    """The first model that has work, and why."""
    for model in plan.models:
        if work := plan.examine(plan.snapshot, model)[0]:
            return f"{model.name}, {work.step.label}: {work.reason}"
    return None


def _batch_name(step: Step) -> str:
    return f"build:{step.name}"


def _is_fresh(builder: Builder, name: str, step: Step) -> bool:
    return not builder.has_work(name, step)


def _why_step(why: _Why, name: str, step: Step) -> str | None:
    """Its own reason, or that of an earlier step which may give it other files."""
    makers = (each for each in steps_through(step)[:-1] if each in MAKERS)
    earlier = (f"{each.label} runs first: {cause}" for each in makers if (cause := why(name, each)))
    return why(name, step) or next(earlier, None)


def _why_batch(why: _Why, names: list[str], step: Step) -> str | None:
    return next((f"{name}: {cause}" for name in names if (cause := why(name, step))), None)


# When `finish` follows, it gives the verdict, and one model's failure must not stop the rest.
def _advance(builder: Builder, name: str, step: Step) -> bool:
    return builder.advance(name, step) or builder.will_finish


def _advance_all(builder: Builder, name: str, *steps: Step) -> bool:
    for step in steps:
        if builder.has_work(name, step):
            builder.advance(name, step)
    return True


def _advance_batch(builder: Builder, through: Mapping[str, Step], step: Step) -> bool:
    passed = builder.advance_batch(through, step)
    for name, last in through.items():
        for later in steps_through(last)[len(steps_through(step)) :]:
            if step is _last_batched(builder, last) and builder.has_work(name, later):
                passed &= builder.advance(name, later)
    return passed or builder.will_finish
