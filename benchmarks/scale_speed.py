"""A build with nothing to do, the gate and the audit, on 1,000 and 10,000 models of 200 kB.

    python -m benchmarks.scale_speed FOLDER [--large] [--all-peers]

FOLDER keeps the projects for the next run; `--large` adds 10,000 models, which need 9 GB.
ninja is timed when it is on PATH, and with `--all-peers` so are SCons and Snakemake. In the build,
a quarter of the models are generated, and a quarter are held.
"""

import argparse
import shutil
import sys
from functools import partial
from pathlib import Path

from benchmarks.commands import Table, cost_of, in_turn, script
from benchmarks.crowd import crowd, mixed_crowd
from benchmarks.native import verdict

STEPS = 15
HASH_LOOP = """
import hashlib, os, sys
for top in sys.argv[1:]:
    for folder, _, names in os.walk(top):
        for name in names:
            with open(os.path.join(folder, name), "rb") as file:
                hashlib.sha256(file.read()).hexdigest()
"""
# Each peer has a chain of 15 small files for each model, which starts from the model's source.
CHAINS = f"""
import os
from pathlib import Path
def links():
    for name in sorted(os.listdir("../art")):
        before = "../art/" + name
        for step in range({STEPS}):
            yield before, (before := f"{{name}}.{{step}}.out")
"""
PEER_FILES = {
    "doit": (
        "dodo.py",
        """
def write(target):
    Path(target).write_text("done")
def task_step():
    for source, target in links():
        yield {"name": target, "file_dep": [source], "targets": [target],
               "actions": [(write, [target])]}
""",
    ),
    "scons": (
        "SConstruct",
        """
def write(target, source, env):
    Path(str(target[0])).write_text("done")
env = Environment(tools=[])
Decider("content-timestamp")
for source, target in links():
    env.Command(target, source, write)
""",
    ),
    "snakemake": (
        "Snakefile",
        f"""
rule all:
    input: [target for _, target in links() if target.endswith(".{STEPS - 1}.out")]
rule step:
    input: lambda w: f"{{w.name}}.{{int(w.step) - 1}}.out" if int(w.step) else "../art/" + w.name
    output: r"{{name}}.{{step,\\d+}}.out"
    shell: "echo done > {{output}}"
""",
    ),
}


def prepare_peer(root: Path, name: str) -> Path:
    folder = root / f"peer-{name}"
    if folder.exists():
        return folder
    folder.mkdir()
    links = [
        (
            f"{path.name}.{step - 1}.out" if step else f"../art/{path.name}",
            f"{path.name}.{step}.out",
        )
        for path in sorted((root / "art").iterdir())
        for step in range(STEPS)
    ]
    if name == "ninja":
        edges = "".join(f"build {target}: step {source}\n" for source, target in links)
        file, text = "build.ninja", f"rule step\n  command = echo done > $out\n{edges}"
    else:
        file, text = PEER_FILES[name][0], CHAINS + PEER_FILES[name][1]
    (folder / file).write_text(text, encoding="utf-8")
    if name == "snakemake":  # its first run would take an hour, and it judges by times alone
        for _, target in links:
            (folder / target).write_text("done", encoding="utf-8")
    return folder


def no_op(table: Table, root: Path, all_peers: bool) -> None:
    peers = {
        "doit": ([script("doit"), "--reporter", "zero"], 0.33),
        "ninja": (["ninja"], 1.5),
        "scons": (["scons", "-Q"], None),
        "snakemake": (["snakemake", "--cores", "1", "--quiet", "all"], None),
    }
    ours = partial(cost_of, [script("stepseal"), "build"], root)
    for name, (argv, most) in peers.items():
        if shutil.which(argv[0]) and (most or all_peers):
            peer = partial(cost_of, argv, prepare_peer(root, name))
            mine, theirs = in_turn([ours, peer], 7 if most else 3)
            table.row("`build`, nothing to do, 1,000", name, mine.seconds, theirs.seconds, most)


def gate(table: Table, root: Path) -> None:
    loop = "a loop that hashes the files"
    for work, arguments, peer, code, most, rounds in (
        ("`gate`, 1,000", ["gate"], loop, [HASH_LOOP, "art", "models"], 1.3, 5),
        ("`audit`, 1,000", ["audit"], loop, [HASH_LOOP, "game"], 1.3, 5),
        ("`gate`, one of the 1,000", ["gate", "m00007"], "`python -c pass`", ["pass"], 10, 31),
    ):
        rivals = [script("stepseal"), *arguments], [sys.executable, "-c", *code]
        ours, theirs = in_turn([partial(cost_of, argv, root) for argv in rivals], rounds)
        table.row(work, peer, ours.seconds, theirs.seconds, most)


def growth(table: Table, small: Path, large: Path) -> None:
    for command in ("build", "gate", "audit"):
        argv = [script("stepseal"), command]
        many, few = in_turn([partial(cost_of, argv, root) for root in (large, small)], 3)
        table.row(f"`{command}`, 10,000", "1,000", many.seconds, few.seconds, 11)
        table.row(f"`{command}`, 10,000", "the limit", many.megabytes, 500, 1, "MB")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--all-peers", action="store_true")
    options = parser.parse_args()
    small = crowd(options.folder.resolve(), 1000)
    large = crowd(options.folder.resolve(), 10000) if options.large else None
    table = Table()
    no_op(table, mixed_crowd(options.folder.resolve(), 1000), options.all_peers)
    gate(table, small)
    if large:
        growth(table, small, large)
    return verdict(table.met)


if __name__ == "__main__":
    sys.exit(main())
