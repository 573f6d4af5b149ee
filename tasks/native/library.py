"""Compiles the kernels, and links them with the C host into a GDExtension."""

import os
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from stepseal import process
from tasks import godot
from tasks.stages import digest, run_if_stale

ROOT = Path(__file__).resolve().parents[2]
HOST = ROOT / "native"
ENTRIES = Path(__file__).with_name("entries")

SYSTEM, FILE_NAME, LINK_FLAGS = {
    "win32": ("windows", "kernels.dll", ["-static"]),
    "darwin": ("macos", "libkernels.dylib", []),
}.get(sys.platform, ("linux", "libkernels.so", ["-Wl,--no-undefined"]))
FLAGS = ["-std=gnu11", "-O2", "-Wall", "-shared", "-fPIC", "-fvisibility=hidden", "-pthread"]

# Made beside the library: Godot reports an error for a .gdextension file whose library is missing.
EXTENSION = f"""\
[configuration]
entry_symbol="kernels_init"
compatibility_minimum="4.5"
reloadable=true

[libraries]
{SYSTEM}="res://bin/{FILE_NAME}"
"""


def build(game: Path, work: Path, host: Path = HOST) -> bool:
    """Put the library into `game`/bin, with `work` for its parts. Says whether it was linked."""
    compiler = _find_compiler()
    parts = [*_interface(work)]
    for entries in sorted(ENTRIES.glob("[!_]*.py")):
        parts += _kernel(entries, work)
    inputs = [*parts, *sorted(host.glob("*.[ch]")), Path(__file__)]
    library, extension = game / "bin" / FILE_NAME, game / "bin" / "kernels.gdextension"

    def link() -> None:
        files = [path for path in inputs if path.suffix in (".c", ".o")]
        options = [*FLAGS, *LINK_FLAGS, f"-I{work}", f"-DBUILD_ID=0x{digest(inputs)[:15]}"]
        library.parent.mkdir(exist_ok=True)
        # Renamed into place, since an open editor has the old file mapped.
        staged = library.with_suffix(".new")
        _run([compiler, *options, *files, "-lm", "-o", staged])
        staged.replace(library)
        extension.write_text(EXTENSION, encoding="utf-8")

    stamp = work / "library.stamp"
    return run_if_stale(stamp, [*inputs, compiler], [library, extension], link)


def _interface(work: Path) -> list[Path]:
    outputs = [work / "gdextension_interface.h"]

    def dump() -> None:
        arguments = ["--dump-gdextension-interface"]
        godot.require_clean(godot.run(arguments, cwd=work, home=work / "home"))

    run_if_stale(work / "interface.stamp", [godot.version()], outputs, dump)
    return outputs


def _kernel(entries: Path, work: Path) -> list[Path]:
    name = entries.stem
    outputs = [work / f"{name}_kernel.o", work / f"{name}_kernel.h"]
    inputs: list[Path | str] = [entries, ENTRIES / "__init__.py", ENTRIES.with_name("compiler.py")]
    inputs += [*sorted((ROOT / "kernels" / name).glob("*.py")), version("numba")]
    command: list[Path | str] = [sys.executable, "-m", "tasks.native.compiler", name, work]
    run_if_stale(work / f"{name}.stamp", inputs, outputs, lambda: _run(command))
    return outputs


def _find_compiler() -> str:
    names = [name] if (name := os.environ.get("CC")) else ["cc", "gcc", "clang"]
    for path in filter(None, map(shutil.which, names)):
        return path
    raise SystemExit(f"{' or '.join(names)} was not found; install a C compiler, or name one in CC")


def _run(command: list[Path | str]) -> None:
    # A generic CPU, so that an exported game runs on other machines than this one.
    finished = process.run(command, cwd=ROOT, env={"NUMBA_CPU_NAME": "generic"})
    if finished.code:
        raise SystemExit(f"{finished.output}\nthe native library could not be built")
    print(finished.output, end="")
