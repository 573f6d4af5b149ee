"""Tasks that doit's create_after makes during the run."""

import pytest
from support.tiers import call, declare, python, write

DODO = """\
from doit import create_after
from stepseal.dodo import DOIT_CONFIG, task_stepseal

@create_after()
def task_pack():
    yield dict(name="web", actions=[lambda: print("PACKED")], task_dep=["{}"], verbosity=2)
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("needs", "words", "code"),
    [("medium", ["-n", "1", "fast", "pack"], 0), ("fast:a", ["pack"], 0), ("full", ["pack"], 1)],
)
def test_a_late_task_may_depend_on_a_tier_or_a_check(root, needs, words, code):
    passes, fails = python("pass"), python("raise SystemExit(1)")
    declare(root, guard=[], fast={"a": passes}, medium={"b": passes}, full={"c": fails})
    write(root, {"dodo.py": DODO.format(needs)})
    done = call(root, "doit", *words)
    assert (done.returncode, "PACKED" in done.stdout) == (code, not code), done
    assert done.stdout.rfind("FAIL," if code else "PASS,") > 0
    assert code or done.stdout.endswith("PACKED\n")
