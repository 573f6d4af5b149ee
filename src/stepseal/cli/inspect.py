"""`stepseal inspect`: validate and count model files, with no project."""

import errno
import gc
import os
import stat
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.errors import StepsealError
from stepseal.gltf import limits
from stepseal.gltf.container import GltfError
from stepseal.gltf.validate import Issue, Report, validate_bytes
from stepseal.storage.paths import case_fault
from stepseal.wording import and_more

_MOST_LINES = 20  # of each severity, for one file


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@json_option
def command(files: tuple[str, ...], as_json: bool) -> None:
    """Validate .glb and .gltf files, and count their triangles."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads cost start-up time
    gc.disable()  # it would scan a large document again and again, and JSON has no cycles
    try:
        reports = [(file, inspect_file(Path(file))) for file in files]
    finally:
        gc.enable()
    if as_json:
        emit_json([_entry(file, report) for file, report in reports])
    else:
        for file, report in reports:
            _show(file, report)
    if not all(report.valid for _, report in reports):
        raise click.exceptions.Exit(1)


def inspect_file(path: Path) -> Report:
    try:
        data = _read(path)
    except FileNotFoundError:
        spelt = case_fault(path.parent, path.name)
        fix = f"it is spelt {spelt}" if spelt else "check the path"
        return Report([Issue("IO_ERROR", f"there is no such file; {fix}")])
    except OSError as error:
        return Report([Issue("IO_ERROR", f"the file can't be read: {error.strerror}")])
    except GltfError as error:
        return Report([Issue(error.code, str(error))])
    return validate_bytes(data, path.name, lru_cache(None)(partial(_read_beside, path.parent)))


def _check_size(path: Path) -> int:
    try:
        return limits.check_file_size(path)
    except ValueError:  # a name that no file can have
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT)) from None
    except StepsealError as error:
        ordinary = stat.S_ISREG(path.stat().st_mode)
        raise GltfError(str(error), limits.LIMIT_EXCEEDED if ordinary else "IO_ERROR") from None


def _read_beside(folder: Path, reference: str) -> bytes | memoryview:
    if "\\" in reference:  # written as %5C; a plain one has become a slash
        fix = "write it with forward slashes"
        raise GltfError(f"{reference} can be found only on Windows; {fix}", "IO_ERROR")
    if spelt := case_fault(folder, reference):
        raise GltfError(
            f"the model says {reference} but the file is {spelt}; make the letter case agree",
            "IO_ERROR",
        )
    return _read(folder / reference)


def _read(path: Path) -> bytes | memoryview:
    size = _check_size(path)
    with open(path, "rb") as file:
        if size < 1 << 20:
            return file.read(size)
        import mmap

        # Mapped, so that only the bytes that the model uses are ever read.
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))


def _warnings(report: Report) -> list[Issue]:
    return list(dict.fromkeys(report.blockers + report.warnings))


def _entry(file: str, report: Report) -> dict[str, Any]:
    stored, drawn = report.triangles or (None, None)
    return {
        "path": file,
        "valid": report.valid,
        "errors": [issue._asdict() for issue in report.errors],
        "warnings": [issue._asdict() for issue in _warnings(report)],
        "references": report.references,
        "triangles_stored": stored,
        "triangles_drawn": drawn,
    }


def _show(file: str, report: Report) -> None:
    if report.triangles:
        stored, drawn = report.triangles
        say(f"{file}: valid; {stored:,} triangles stored, {drawn:,} drawn", "green")
    else:
        say(f"{file}: INVALID", "bold red")
    for word, style, issues in (
        ("error", "red", report.errors),
        ("warning", "yellow", _warnings(report)),
    ):
        for issue in issues[:_MOST_LINES]:
            say(f"  {word} {issue}".replace("\n", " "), style)
        if len(issues) > _MOST_LINES:
            say(f"  {and_more(len(issues) - _MOST_LINES)}; --json lists them", "dim")
    for reference in report.references:
        say(f"  uses {reference}".replace("\n", " "), "dim")
