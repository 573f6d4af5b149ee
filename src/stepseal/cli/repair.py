"""`stepseal repair`: fix in place the errors that have one safe fix. It needs no project."""

import os
import shutil
from pathlib import Path
from typing import Any

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.cli.paths import expand_stars
from stepseal.errors import UsageError, describe_os_error
from stepseal.gltf.bundle import Bundle
from stepseal.gltf.on_disk import read_and_validate
from stepseal.gltf.repair import repair
from stepseal.gltf.validate import Issue
from stepseal.storage.atomic import write_bytes
from stepseal.storage.backups import keep_a_copy
from stepseal.storage.paths import find_root
from stepseal.storage.text import one_line
from stepseal.wording import shortened

_MOST_LINES = 20


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, callback=expand_stars)
@json_option
def command(files: tuple[str, ...], as_json: bool) -> None:
    """Fix the errors in .glb and .gltf files that have one safe fix, and keep a copy."""
    entries = []
    for file in files:
        entries.append(_repair_file(file))
        if not as_json:
            _show(entries[-1])
    if as_json:
        emit_json(entries)
    if not all(entry["valid"] for entry in entries):
        raise click.exceptions.Exit(1)


def _repair_file(file: str) -> dict[str, Any]:
    path = Path(file)
    report, bundle = read_and_validate(path)
    errors, fixed, done, copies = report.errors, [], [], []
    if errors and bundle:
        # Copied, since Windows can't replace a file that is mapped.
        bundle = Bundle(bundle.entry, {name: bytes(data) for name, data in bundle.files.items()})
        result = repair(bundle)
        try:
            copies = _save(path.parent, bundle, result.bundle)
        except OSError as error:
            errors = [Issue("IO_ERROR", describe_os_error(error)), *errors]
        else:
            errors, fixed, done = result.report.errors, result.fixed, result.done
    return {
        "path": file,
        "fixed": fixed,
        "valid": not errors,
        "done": done,
        "copies": copies,
        "errors": [issue._asdict() for issue in errors],
    }


def _save(folder: Path, old: Bundle, new: Bundle) -> list[str]:
    """Gives the paths of the copies, which are all made before any file is replaced."""
    changed = [name for name, data in new.files.items() if data != old.files[name]]
    paths = {name: (folder / name).resolve() for name in changed}  # a link stays a link
    for path in paths.values():
        with open(path, "r+b"):  # replacing it would get round a lock or a read-only mark
            pass
    try:
        root = find_root(folder)
    except UsageError:
        root = folder.resolve()
    copies = {n: root / keep_a_copy(root, path.name, old.files[n]) for n, path in paths.items()}
    for name, path in paths.items():
        shutil.copymode(path, copies[name])
        write_bytes(path, new.files[name])
        shutil.copymode(copies[name], path)
    return [os.fspath(copy) for copy in copies.values()]


def _show(entry: dict[str, Any]) -> None:
    if entry["valid"]:
        verdict = "repaired, and now valid" if entry["done"] else "valid; nothing to repair"
    else:
        verdict = "INVALID; " + ("partly repaired" if entry["done"] else "left as it was")
    say(f"{entry['path']}: {verdict}", "green" if entry["valid"] else "bold red")
    for done in entry["done"]:
        say(f"  {done}")
    for copy in entry["copies"]:
        say(f"  the file as it was: {copy}", "dim")
    for line in shortened((f"error {Issue(**each)}" for each in entry["errors"]), _MOST_LINES):
        say(f"  {one_line(line)}", "red")
