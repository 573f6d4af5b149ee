"""Builds against the first release: after an install, one model, the corpus, and `--watch`.

    STEPSEAL_BEFORE=... STEPSEAL_CORPUS=... python -m benchmarks.before_speed [PART...]

STEPSEAL_BEFORE is the `stepseal` program of commit 5fb450c, in an environment of its own. The parts
are first, one, watch and corpus; all of them by default. The one model is the corpus's game model
of median size.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks.build_speed import build_afresh, game_models
from benchmarks.commands import ENVIRONMENT, Cost, Table, in_turn, script
from benchmarks.crowd import write_project
from benchmarks.native import verdict
from stepseal.cores import every_core
from stepseal.gltf.container import parse


def one_model(scratch: Path) -> Path:
    root = scratch / "one"
    if not root.exists():
        files = (
            path.read_bytes() for path in game_models(scratch / "all") if path.suffix == ".glb"
        )
        whole = sorted(filter(_references_nothing, files), key=len)
        write_project(root, {"model": whole[len(whole) // 2]})
    return root


def _references_nothing(data: bytes) -> bool:
    document = parse(data, "model.glb").document
    return not any("uri" in item for item in (*document.get("images", ()), *document["buffers"]))


def _programs() -> list[str]:
    return [script("stepseal"), os.environ["STEPSEAL_BEFORE"]]


def _both(root: Path, rounds: int) -> list[float]:
    rivals = [partial(build_afresh, root, every_core(), program) for program in _programs()]
    return [cost.seconds for cost in in_turn(rivals, rounds)]


def first(table: Table, scratch: Path) -> None:
    def compiling(program: str) -> Cost:
        empty = tempfile.mkdtemp(dir=scratch)
        return build_afresh(one_model(scratch), every_core(), program, NUMBA_CACHE_DIR=empty)

    _both(one_model(scratch), 1)  # so that both have their bytecode
    ours, theirs = in_turn([partial(compiling, program) for program in _programs()], 1, 0)
    table.row("The first build, one model", "Before", ours.seconds, theirs.seconds, 0.5)


def one(table: Table, scratch: Path) -> None:
    table.row("One model, compiled code cached", "Before", *_both(one_model(scratch), 5), 0.7)


def corpus(table: Table, scratch: Path) -> None:
    models = game_models(scratch / "games")
    table.row(f"{len(models)} game models", "Before", *_both(scratch / "games", 3), 0.85)


def watch(table: Table, scratch: Path) -> None:
    root = shutil.copytree(one_model(scratch) / "art", scratch / "watched" / "art").parent
    shutil.copy(one_model(scratch) / "pipeline.yaml", root)
    source, sheets = root / "art" / "model.glb", root / ".stepseal" / "sheets"
    data, saved = source.read_bytes(), iter(range(100))
    at = data.index(b'"generator"') + len(b'"generator":"') + 1
    argv = [script("stepseal"), "build", "--watch"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(argv, cwd=root, env=ENVIRONMENT, **pipes) as watcher:

        def wait_for(words: str) -> None:
            if not any(words in line for line in watcher.stdout):
                raise SystemExit(f"`build --watch` ended before it said {words}")

        def save() -> Cost:
            """Until it names the new sheet."""
            old, started = set(sheets.rglob("*sheet.png")), time.perf_counter()
            source.write_bytes(data[:at] + b"%02d" % next(saved) + data[at + 2 :])
            wait_for("to read")
            seconds = time.perf_counter() - started
            assert set(sheets.rglob("*sheet.png")) - old
            time.sleep(1)  # it looks once more, at the files that it has written
            return Cost(seconds, 0)

        try:
            wait_for("watching")
            before = partial(build_afresh, one_model(scratch), every_core(), _programs()[1])
            ours, theirs = in_turn([save, before], 5)
        finally:
            watcher.terminate()
    table.row("`--watch`, from a save to its sheet", "Before", ours.seconds, theirs.seconds, 0.25)


def main() -> int:
    table, parts = Table(), {part.__name__: part for part in (first, one, watch, corpus)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](table, Path(scratch))
    return verdict(table.met)


if __name__ == "__main__":
    sys.exit(main())
