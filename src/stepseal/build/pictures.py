"""Puts a step's pictures where people can open them."""

import contextlib
from collections.abc import Iterator, Sequence

from stepseal.build.execute import execute_batch
from stepseal.build.executor import Executor, Result, project_store
from stepseal.build.gather import Gatherer
from stepseal.errors import StepsealError
from stepseal.gate.freshness import is_drawn, is_reviewed
from stepseal.pipeline import BUILT
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.step import Step
from stepseal.records.pictures import THUMBNAIL, named_picture, pictures_folder
from stepseal.storage.atomic import write_if_changed


def save_pictures(facts: Facts, result: Result, subject: str) -> list[str]:
    """Gives their paths. Older ones go, but for thumbnails, which show what has changed."""
    project, name, paths = facts.project, facts.model.name, []
    for picture, digest in result.pictures.items():
        path = named_picture(name, subject, picture)
        data = project_store(project).get(digest)
        if data is None:
            raise StepsealError(f"the cached copy of {picture} went missing; run the command again")
        write_if_changed(project.root / path, data, durable=False)
        paths.append(path)
        for older in (project.root / pictures_folder(name)).glob(f"*.{picture}"):
            if picture != THUMBNAIL and older != project.root / path:
                with contextlib.suppress(OSError):
                    older.unlink()
    return paths


def pictured_steps(facts: Facts) -> list[Step]:
    return [step for step in BUILT if step.needs_reader(facts)]


def has_picture(facts: Facts, step: Step) -> bool:
    return (facts.project.root / step.picture_path(facts.record)).is_file()


def lacks_picture(facts: Facts, step: Step) -> bool:
    """Whether somebody still has to read a picture that has been deleted from the cache."""
    return (
        step.needs_reader(facts)
        and not is_reviewed(step, facts)
        and not has_picture(facts, step)
        and is_drawn(step, facts)
    )


def draw(models: Sequence[Facts], step: Step, executor: Executor) -> Iterator[Result]:
    """A step's pictures for each model, unsaved. An engine draws them all in one batch."""
    requests = (Gatherer(facts).request(step, {}) for facts in models)
    if not (models and step.is_batched(project := models[0].project)):
        return map(executor.run, requests)
    return iter(execute_batch(list(requests), project_store(project), project))


def redraw(facts: Facts, step: Step, executor: Executor) -> None:
    """Pictures are a cache: drawing one again is no new step, and changes no record."""
    [result] = draw([facts], step, executor)
    if result.failures:
        raise StepsealError(result.failures[0])
    save_pictures(facts, result, facts.record.subject)


def redraw_in_one_batch(models: Sequence[Facts], step: Step, executor: Executor) -> None:
    """Saves a start of the engine for each. What fails here is left for `redraw` to explain."""
    lacking = [f for f in models if step.is_batched(f.project) and not has_picture(f, step)]
    built = [facts for facts in lacking if facts.record.is_valid]
    with contextlib.suppress(StepsealError):
        for facts, result in zip(built, draw(built, step, executor), strict=True):
            if not result.failures:
                save_pictures(facts, result, facts.record.subject)
