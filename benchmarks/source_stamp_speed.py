"""The source stamp of 10,000 unchanged files, against `git status`.

    python -m benchmarks.source_stamp_speed [FILES]

The stamp is timed inside this process, as a run or `status` takes it, with its call of git.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.commands import Cost, Table, cost_of, in_turn
from stepseal.policy.load import load_project
from stepseal.tiers.stamp import source_stamp

ROUNDS = 15


def make_repository(root: Path, count: int) -> None:
    (root / "pipeline.yaml").write_text("format: 1\n", encoding="utf-8")
    (root / ".gitignore").write_text(".stepseal/\n", encoding="utf-8")
    for number in range(count):
        file = root / f"area{number // 500}" / f"room{number // 25}" / f"script{number}.gd"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"var value = {number}\n" * 50, encoding="utf-8")
    time.sleep(1.1)  # git reads a file again while it is as new as the index
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Files"]):
        subprocess.run(["git", "-c", "gc.auto=0", *author, *words], cwd=root, check=True)


def main() -> int:
    count = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        make_repository(root, count)
        project = load_project(root)

        def stamp() -> Cost:
            started = time.perf_counter()
            files = source_stamp(project).files
            seconds = time.perf_counter() - started
            assert len(files) == count + 2
            return Cost(seconds, 0)

        ours, theirs = in_turn([stamp, lambda: cost_of(["git", "status"], root)], ROUNDS)
    table = Table()
    table.row(f"Stamp {count:,} unchanged files", "`git status`", ours.seconds, theirs.seconds, 3)
    return 0 if all(table.met) else 1


if __name__ == "__main__":
    sys.exit(main())
