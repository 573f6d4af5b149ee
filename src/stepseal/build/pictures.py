"""Puts a step's pictures where people can open them."""

import contextlib

from stepseal.build.gather import Gatherer
from stepseal.build.local import project_store
from stepseal.build.request import Executor, Result
from stepseal.errors import StepsealError
from stepseal.gate.facts import Facts
from stepseal.gate.freshness import needs_a_reader
from stepseal.gate.table import PICTURED, STEPS
from stepseal.records.pictures import THUMBNAIL, named_picture, picture_path, pictures_folder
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


def pictured_steps(facts: Facts) -> list[int]:
    return [number for number in PICTURED if needs_a_reader(STEPS[number], facts)]


def has_picture(facts: Facts, number: int) -> bool:
    return (facts.project.root / picture_path(facts.record, number)).is_file()


def redraw(facts: Facts, number: int, executor: Executor) -> None:
    """Pictures are a cache: drawing one again is no new step, and changes no record."""
    result = executor.run(Gatherer(facts).request(STEPS[number], {}))
    if result.failures:
        raise StepsealError(result.failures[0])
    save_pictures(facts, result, facts.record.subject)
