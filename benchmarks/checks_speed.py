"""A tier of 300 checks that do nothing, against ctest with the same 300 commands.

    python -m benchmarks.checks_speed [CHECKS]

Both are whole commands, with one job a core, in a git repository. Needs cmake's ctest.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import Table, cost_of, in_turn, script

ROUNDS = 5


def make_project(root: Path, count: int) -> None:
    true = shutil.which("true")
    checks = "".join(f"    c{number}: {{run: [{true}]}}\n" for number in range(count))
    tests = "".join(f"add_test(c{number} {true})\n" for number in range(count))
    (root / "pipeline.yaml").write_text(f"format: 1\ntiers:\n  fast:\n{checks}", encoding="utf-8")
    (root / "CTestTestfile.cmake").write_text(tests, encoding="utf-8")
    (root / ".gitignore").write_text(".stepseal/\nTesting/\n", encoding="utf-8")
    for words in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *words], cwd=root, check=True)


def main() -> int:
    count, jobs = int(sys.argv[1]) if sys.argv[1:] else 300, str(os.cpu_count())
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        make_project(root, count)
        rivals = [script("stepseal"), "run", "fast", "-j", jobs], ["ctest", "-j", jobs]
        ours, theirs = in_turn([lambda argv=argv: cost_of(argv, root) for argv in rivals], ROUNDS)
    table = Table()
    table.row(f"Run {count} trivial checks", "ctest", ours.seconds, theirs.seconds, 3)
    return 0 if all(table.met) else 1


if __name__ == "__main__":
    sys.exit(main())
