"""`stepseal inspect`: validate and count model files and run the rules on them, with no project."""

import errno
import gc
import os
import stat
from pathlib import Path
from typing import Any, NamedTuple

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.errors import StepsealError
from stepseal.gltf import limits
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.container import GltfError
from stepseal.gltf.validate import Issue, Report, validate_bytes
from stepseal.rules import Finding
from stepseal.storage.paths import case_fault
from stepseal.storage.text import one_line
from stepseal.wording import and_more

_MOST_LINES = 20  # of each severity, for one file


class Inspected(NamedTuple):
    report: Report
    bundle: Bundle | None = None  # with every file that could be read


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@json_option
def command(files: tuple[str, ...], as_json: bool) -> None:
    """Validate .glb and .gltf files, count their triangles, and warn of common faults."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads cost start-up time
    gc.disable()  # it would scan a large document again and again, and JSON has no cycles
    try:
        results = [(file, *_examine(Path(file))) for file in files]
    finally:
        gc.enable()
    if as_json:
        emit_json([_entry(*result) for result in results])
    else:
        for result in results:
            _show(*result)
    if not all(report.valid for _, report, _ in results):
        raise click.exceptions.Exit(1)


def _examine(path: Path) -> tuple[Report, list[Finding]]:
    report, bundle = read_and_validate(path)
    if bundle is None or not report.valid or not any(report.triangles or ()):
        return report, []
    from stepseal.rules.survey import survey

    return report, survey(bundle)


def read_and_validate(path: Path) -> Inspected:
    try:
        data = _read(path)
    except FileNotFoundError:
        spelt = case_fault(path.parent, path.name)
        fix = f"it is spelt {spelt}" if spelt else "check the path"
        return Inspected(Report([Issue("IO_ERROR", f"there is no such file; {fix}")]))
    except OSError as error:
        return Inspected(Report([Issue("IO_ERROR", f"the file can't be read: {error.strerror}")]))
    except GltfError as error:
        return Inspected(Report([Issue(error.code, str(error))]))
    files: dict[str, Any] = {path.name: data}
    bundle = Bundle(path.name, files)

    def read(reference: str) -> Any:
        if (key := bundle.path_of(reference)) not in files:
            files[key] = _read_beside(path.parent, reference)
        return files[key]

    return Inspected(validate_bytes(data, path.name, read), bundle)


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


def _entry(file: str, report: Report, findings: list[Finding]) -> dict[str, Any]:
    stored, drawn = report.triangles or (None, None)
    return {
        "path": file,
        "valid": report.valid,
        "errors": [issue._asdict() for issue in report.errors],
        "warnings": [issue._asdict() for issue in _warnings(report)],
        "findings": [finding._asdict() for finding in findings],
        "references": report.references,
        "triangles_stored": stored,
        "triangles_drawn": drawn,
    }


def _show(file: str, report: Report, findings: list[Finding]) -> None:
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
    for finding in findings:
        say(f"  warning {one_line(str(finding))}", "yellow")
    for reference in report.references:
        say(f"  uses {reference}".replace("\n", " "), "dim")
