"""`stepseal inspect`: validate and count model files and run the rules on them, with no project."""

import gc
import os
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.cli.paths import expand_stars
from stepseal.gltf.on_disk import read_and_validate
from stepseal.gltf.validate import Issue, Report
from stepseal.rules import Finding
from stepseal.storage.text import one_line
from stepseal.wording import and_more

_MOST_LINES = 20  # of each severity, for one file
_LEAST_SHARE = 24  # files, for another core to be worth starting


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, callback=expand_stars)
@json_option
def command(files: tuple[str, ...], as_json: bool) -> None:
    """Validate .glb and .gltf files, count their triangles, and warn of common faults."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads cost start-up time
    if len(files) < 2 * _LEAST_SHARE:
        results = _examine_all(None, files)
    else:
        from stepseal.cores import in_shares

        # Large models tend to be named together, and each core should get some.
        mixed = sorted(files, key=lambda file: zlib.crc32(os.fsencode(file)))
        found = {each[0]: each for each in in_shares(_examine_all, None, mixed, _LEAST_SHARE)}
        results = [found[file] for file in files]
    if as_json:
        emit_json([_entry(*result) for result in results])
    else:
        for result in results:
            _show(*result)
    if not all(report.valid for _, report, _ in results):
        raise click.exceptions.Exit(1)


def _examine_all(_: None, files: Sequence[str]) -> list[tuple[str, Report, list[Finding]]]:
    gc.disable()  # it would scan a large document again and again, and JSON has no cycles
    try:
        return [(file, *_examine(Path(file))) for file in files]
    finally:
        gc.enable()


def _examine(path: Path) -> tuple[Report, list[Finding]]:
    report, bundle = read_and_validate(path)
    if bundle is None or not report.valid or not any(report.triangles or ()):
        return report, []
    from stepseal.rules.survey import survey

    return report, survey(bundle)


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
