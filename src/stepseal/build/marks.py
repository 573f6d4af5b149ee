"""Steps 16, 17 and 18: what a model needs, beyond its install, to be in the game."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import to_builtins

from stepseal.build.entries import add_entry, entry_for
from stepseal.build.executor import Executor, Result, project_store
from stepseal.build.pictures import draw
from stepseal.build.reviews import require_sealed
from stepseal.errors import StepsealError
from stepseal.gate.freshness import inputs_of
from stepseal.gltf.foreign import lfs_hint
from stepseal.pipeline.credits import MAX_BYTES, credit_line, why_uncredited
from stepseal.pipeline.facts import Facts, Stale
from stepseal.pipeline.marks import CREDITS, FILM, TEST, is_listed
from stepseal.pipeline.mesh import FILE_PASS
from stepseal.pipeline.step import Step
from stepseal.records.tier import TestBasis
from stepseal.storage.atomic import write_bytes, write_if_changed
from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import FileMissing
from stepseal.storage.locks import locked
from stepseal.storage.text import decode_text, encode_after

FILM_SUFFIXES = (".gif", ".webp", ".apng", ".mp4", ".m4v", ".webm", ".mkv", ".mov", ".avi", ".ogv")


def mark_test(
    facts: Facts, check: str, passed_on: Mapping[str, str], basis: TestBasis | None
) -> str:
    """`passed_on` holds the digests of the check's inputs when it passed."""
    require_sealed(facts)
    tested = set(passed_on.values())
    for name, digest in facts.record.made(FILE_PASS.name).items():
        if digest not in tested:
            raise StepsealError(
                f"{check} did not pass with these bytes of {name} among its inputs; "
                "install the model, list its files in the check's inputs, and run its tier"
            )
    if basis is None:
        raise StepsealError(f"the inputs of {check} changed just now; run its tier again")
    numbers = {"check": check, "listed": is_listed(check, facts), "basis": to_builtins(basis)}
    _mark(facts, TEST, numbers)
    return f"tested by {check}"


def turntables_in_one_batch(models: Sequence[Facts], executor: Executor) -> dict[str, Result]:
    """By model, if an engine draws them. Any that is left out is filmed, or refused, by itself."""
    sealed = []
    for facts in models:
        with suppress(StepsealError):
            if FILM.is_batched(facts.project):
                require_sealed(facts)
                sealed.append(facts)
    with suppress(StepsealError):
        return dict(zip((f.model.name for f in sealed), draw(sealed, FILM, executor), strict=True))
    return {}


def mark_film(
    facts: Facts, film: Path | None, executor: Executor, drawn: Result | None = None
) -> str:
    require_sealed(facts)
    root = facts.project.root
    if film is None:
        suffix, data, numbers = _turntable(facts, drawn or next(draw([facts], FILM, executor)))
    else:
        suffix, data, numbers = film.suffix.lower(), _film_bytes(film), {}
    if film and film.resolve().is_relative_to(facts.project.model_dir(facts.model.name)):
        raise StepsealError(f"{film.name} is among the model's built files; move it out")
    # A copy, since a check may write the film again, or git may ignore it.
    path = f"{facts.project.work_dir}/{facts.model.name}.film{suffix}"
    if film and _is_kept_film(film, root / facts.project.work_dir):
        path = f"{facts.project.work_dir}/{film.name}"
    write_if_changed(root / path, data)
    _mark(facts, FILM, numbers | {"file": path, "digest": digest_bytes(data)})
    return f"filmed in {path}"


def mark_credits(facts: Facts, write: bool) -> str:
    require_sealed(facts)
    project, model = facts.project, facts.model
    if write and model.author and model.licence:
        with locked(project.cache_dir, "credits"):
            if _why_missing(facts):
                _append_credit(facts)
    if why := _why_missing(facts):
        raise StepsealError(why.reason + ("" if why.has_fix else "; add that, or pass --write"))
    _mark(
        facts, CREDITS, {"file": project.credits, "author": model.author, "licence": model.licence}
    )
    return f"credited in {project.credits}"


def _why_missing(facts: Facts) -> Stale | None:
    try:
        return why_uncredited(facts.snapshot.files.again(), facts.project.credits, facts.model)
    except StepsealError as error:
        return Stale(str(error), has_fix=not isinstance(error, FileMissing))


def _mark(facts: Facts, step: Step, numbers: dict[str, Any]) -> None:
    add_entry(facts, entry_for(step, facts, inputs_of(step, facts), Result.of(numbers)))


def _turntable(facts: Facts, result: Result) -> tuple[str, bytes, dict[str, Any]]:
    for name, digest in result.pictures.items():
        if not result.failures and (data := project_store(facts.project).get(digest)):
            return Path(name).suffix, data, result.numbers
    raise StepsealError((*result.failures, "the turntable went missing; film it again")[0])


def _is_kept_film(film: Path, work_dir: Path) -> bool:
    """One that lies where copies go needs no copy, so many models can share it."""
    in_place = film.parent.resolve() == work_dir.resolve() and not film.is_symlink()
    return in_place and film.stem.endswith(".film")


def _film_bytes(film: Path) -> bytes:
    if not film.is_file():
        raise StepsealError(f"{film} is not a file; name a film, or leave --file out")
    if film.suffix.lower() not in FILM_SUFFIXES:
        raise StepsealError(f"{film} is not a film; give one of {', '.join(FILM_SUFFIXES)}")
    data = film.read_bytes()
    if fault := lfs_hint(data) if data else "the file is empty; record it again":
        raise StepsealError(f"{film}: {fault}")
    return data


def _append_credit(facts: Facts) -> None:
    """Adds a line in the file's own encoding and line ends, and changes nothing above it."""
    path, model = facts.project.credits, facts.model
    exists = os.path.lexists(facts.project.root / path)
    data = facts.snapshot.files.again().read(path, MAX_BYTES) if exists else b""
    try:
        text = decode_text(data)
    except ValueError as error:
        raise StepsealError(f"{path}: {error}") from None
    lead = "# Credits\n\n" if not data else "" if text.endswith("\n") else "\n"
    line = lead + credit_line(model, path) + "\n"
    if b"\r" in data:
        line = line.replace("\n", "\r\n")
    write_bytes((facts.project.root / path).resolve(), data + encode_after(data, line))
