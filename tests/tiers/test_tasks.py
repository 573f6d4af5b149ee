import pytest
from support.tiers import check_named, declare, python, run, statuses, write

from stepseal.errors import UsageError
from stepseal.graph.project_tasks import project_tasks
from stepseal.policy.load import load_project
from stepseal.tiers.plan import all_checks


def with_tasks(root, source, **sections):
    declare(root, **sections)
    write(root, {"tasks/checks.py": source})
    return root


def test_no_action_passes_by_a_side_door(root):
    source = """
        import os, sys
        def task_bad():
            actions = {
                "exit": lambda: sys.exit(0),
                "abrupt": lambda: os._exit(0),
                "text": lambda: "it went wrong",
                "false": lambda: False,
                "raises": lambda: 1 / 0,
                "command": ["python", "-S", "-c", "raise SystemExit(4)"],
            }
            for name, action in actions.items():
                yield {"name": name, "tier": "fast", "actions": [action, lambda: True]}
        """
    result = run(with_tasks(root, source))
    assert list(statuses(result).values()) == ["failed"] * 6
    assert "it went wrong" in check_named(result, "bad:text").tail
    assert "ZeroDivisionError" in check_named(result, "bad:raises").tail


def test_a_task_runs_in_the_workspace_home_after_what_it_depends_on(root):
    source = """
        from pathlib import Path
        from helper import WORD
        def make(targets):
            Path(targets[0]).write_text(WORD)
        def look(word):
            assert ".stepseal" in Path.home().parts
            print(word, Path("made").read_text())
        def task_make():
            return {"actions": [make], "file_dep": ["tasks/helper.py"], "targets": ["made"]}
        def task_look():
            return {"actions": [(look, ["saw"])], "file_dep": ["made"], "meta": {"tier": "fast"},
                    "expect": "saw it"}
        """
    write(root, {"tasks/helper.py": "WORD = 'it'", "tasks/harness.py": "raise SystemExit('task_')"})
    with_tasks(root, source, medium={"after": python("pass", needs=["look"])})
    assert statuses(run(root, "medium")) == dict.fromkeys(["look", "make", "after"], "passed")
    assert statuses(run(root)) == {"look": "fresh", "make": "fresh"}
    with_tasks(root, source.replace("in Path.home()", "in Path.cwd() "))
    assert statuses(run(root)) == {"look": "failed", "make": "passed"}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def task_a(:", "checks.py:1: SyntaxError"),
        ("import no_such_module\ndef task_a(): pass", "checks.py:1: ModuleNotFoundError"),
        ("def task_a():\n  raise SystemExit(0)", "checks.py:2: SystemExit"),
        ("def task_a(): pass", "gave NoneType"),
        ("async def task_a(): pass", "async"),
        ("def task_a(): return {}\ndef task_a(): return {}", "defined twice"),
        ("def task_a(): return {'tier': 'quick', 'actions': [id]}", "names the tier 'quick'"),
        ("def task_a(): return {'tier': 'fast', 'actions': []}", "no actions"),
        ("def task_a(): return {'tier': 'fast', 'actions': [id], 'forbids': 'x'}", "'forbids'"),
        ("def task_a(): return {'tier': 'fast', 'actions': [id], 'inputs': 'x'}", "a list"),
        ("def task_a(): return {'teir': 'fast', 'actions': [id]}", "'teir'"),
        ("def task_taken(): return {'tier': 'fast', 'actions': [id]}", "also in pipeline.yaml"),
    ],
)
def test_a_faulty_task_file_is_fatal(root, source, words):
    with pytest.raises(UsageError, match=words):
        run(with_tasks(root, source, fast={"taken": python("pass")}))


def test_tasks_with_no_tier_go_to_doit_and_no_others(root):
    source = """
        def task_lint(): return {"tier": "medium", "actions": [["ruff"]]}
        def task_ship():
            yield {"name": "zip", "actions": [["zip"]], "task_dep": ["lint", "install"]}
        """
    project = load_project(with_tasks(root, source))
    assert list(all_checks(project)) == ["lint"]
    (task,) = project_tasks(project)
    assert (task["basename"], task["name"]) == ("ship", "zip")
    assert task["task_dep"] == ["medium:lint", "install"]
    with pytest.raises(UsageError, match="has a task called build"):
        project_tasks(load_project(with_tasks(root, source.replace("task_ship", "task_build"))))
