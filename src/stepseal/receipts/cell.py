"""One run of a harness. Plain data goes in and comes out, so it can run on another machine."""

import os
import re
import shutil
import stat
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from stepseal import process
from stepseal.receipts.captures import DEFAULT_LIMIT
from stepseal.tiers.priming import prime_home

MAX_RESULTS = 4 << 20
MAX_CAPTURES = 32


@dataclass(frozen=True)
class Request:
    argv: list[str]
    cwd: str
    env: dict[str, str]
    timeout: float
    folder: str  # this run's own: its home, scratch and outputs; removed afterwards
    log: str | None = None
    look_for: tuple[str, ...] = ()
    capturing: bool = False
    capture_limit: int = DEFAULT_LIMIT


@dataclass(frozen=True)
class Result:
    """A file that is over its limit comes back one byte longer than the limit."""

    code: int = 0
    output: str = ""
    timed_out: bool = False
    seconds: float = 0
    found: dict[str, str] = field(default_factory=dict)
    missing_program: str | None = None
    results: bytes | None = None
    measurements: bytes | None = None
    captures: dict[str, bytes] = field(default_factory=dict)


Executor = Callable[[Request], Result]


def run_cell(request: Request) -> Result:
    folder = Path(request.folder)
    remove_tree(folder)
    # The folder is new, so nothing in it can be left from an earlier run.
    folder.mkdir(parents=True)
    try:
        return _run_in(folder, request)
    except process.MissingProgram as error:
        return Result(code=127, missing_program=str(error))
    finally:
        remove_tree(folder)


def remove_tree(folder: Path) -> None:
    """Read-only files too. What can't be removed is left."""
    shutil.rmtree(folder, ignore_errors=True)
    if folder.is_dir() and not folder.is_symlink():
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in folders + files):
                if not path.is_symlink() and os.access(parent, os.X_OK):
                    path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)


def _run_in(folder: Path, request: Request) -> Result:
    results, measurements = folder / "results.json", folder / "measurements.json"
    captures, scratch = folder / "captures", folder / "scratch"
    captures.mkdir()
    scratch.mkdir()
    env = request.env | {
        "STEPSEAL_RESULTS": str(results),
        "STEPSEAL_MEASUREMENTS": str(measurements),
        "STEPSEAL_CAPTURES": str(captures),
        "STEPSEAL_CAPTURING": str(int(request.capturing)),
        "STEPSEAL_SCRATCH": str(scratch),
    }
    argv = [_expanded(word, env) for word in request.argv]
    prime_home(argv, Path(request.cwd), env, folder / "home")
    finished = process.run(
        argv,
        cwd=Path(request.cwd),
        env={"STEPSEAL_CONTROL": None, **env},
        timeout=request.timeout,
        home=folder / "home",
        log=Path(request.log) if request.log else None,
        look_for=request.look_for,
    )
    return Result(
        code=finished.code,
        output=finished.output,
        timed_out=finished.timed_out,
        seconds=finished.seconds,
        found=finished.found,
        results=_read(results, MAX_RESULTS),
        measurements=_read(measurements, MAX_RESULTS),
        captures=_captures(captures, request.capture_limit) if request.capturing else {},
    )


def _expanded(word: str, env: dict[str, str]) -> str:
    return re.sub(r"\$\{(\w+)\}", lambda found: env.get(found[1], found[0]), word)


def _read(path: Path, limit: int) -> bytes | None:
    # A link could stand for an old file, and a pipe would never end.
    if path.is_symlink() or not path.is_file():
        return None
    with open(path, "rb") as file:
        return file.read(min(path.stat().st_size, limit) + 1)


def _captures(folder: Path, limit: int) -> dict[str, bytes]:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())[: MAX_CAPTURES + 1]
    return {path.relative_to(folder).as_posix(): _read(path, limit) or b"" for path in paths}
