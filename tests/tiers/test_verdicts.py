from xml.etree import ElementTree

import pytest
from support.tiers import check_named, declare, python, run, statuses, write

from stepseal.commands.command import CommandResult
from stepseal.errors import UsageError
from stepseal.graph import tiers
from stepseal.policy.load import load_project
from stepseal.tiers import results
from stepseal.tiers.summary import summary_lines, write_junit

PASSES, FAILS = python("pass"), python("print('the cause'); raise SystemExit(3)")


def test_each_way_to_fail_is_a_failure_with_its_reason(root):
    failing = {
        "code 3": FAILS,
        "lacks the expected": python("print('almost')", expect="^DONE$"),
        "forbidden": python("print('SCRIPT ERROR\\nDONE')", expect="DONE", forbid="SCRIPT ERROR"),
        "code 1": python("print('DONE'); 1 / 0", expect="DONE"),
        "timed out": python("import time; print('DONE'); time.sleep(600)", timeout=0.2),
        "Hint: apt install it": {"run": ["no-such-tool"], "hint": "apt install it"},
        "matches no file": python("pass", inputs=["pipeline.yaml", "typo/*.gd"]),
        "its outputs pattern": python("pass", outputs=["never-made"]),
    }
    good = python("import os; print(os.environ['A'])", env={"A": "B"}, expect="^B$", forbid="A")
    declare(root, fast={**failing, "good": good})
    result = run(root)
    assert result.result == "FAIL"
    assert statuses(result) == {**dict.fromkeys(failing, "failed"), "good": "passed"}
    for words in failing:
        assert words in check_named(result, words).reason


def test_a_failure_blocks_what_needs_it_and_all_higher_tiers(root):
    marks = python("open('ran', 'w')")
    fast = {"bad": FAILS, "after": marks | {"needs": ["bad"]}, "beside": PASSES}
    declare(root, fast=fast, medium={"m": marks}, full={"f": marks})
    blocked = dict.fromkeys(["after", "m", "f"], "blocked")
    assert statuses(run(root, "full")) == {"bad": "failed", "beside": "passed", **blocked}
    assert not (root / "ran").exists()


def test_order_follows_tiers_needs_and_alone(root):
    def named(name, **settings):
        return {"run": [name], **settings}

    declare(
        root,
        full={"top": named("top")},
        medium={"mid": named("mid")},
        fast={
            "last": named("last", needs=["solo"]),
            "solo": named("solo", alone=True),
            "second": named("second", needs=["first"]),
            "first": named("first"),
        },
    )
    events = []

    def runner(request):
        events.append(request.argv[0])
        (root / "pipeline.yaml").read_bytes()  # lets another thread in
        events.append(request.argv[0])
        return CommandResult(None, "")

    assert run(root, "medium", jobs=4, runner=runner).passed
    assert events == [name for name in ("first", "second", "solo", "last", "mid") for _ in "12"]


def test_checks_run_at_once_each_in_a_new_home(root):
    meet = (
        "import os, time\nos.mkdir(os.path.expanduser('~/mine')); os.mkdir('{}')\n"
        "while not os.path.exists('{}'): time.sleep(0.005)"
    )
    one, two = python(meet.format("a", "b"), timeout=30), python(meet.format("b", "a"), timeout=30)
    declare(root, fast={"one": one, "two": two})
    assert run(root).passed


def test_a_check_that_the_scheduler_drops_fails(root, monkeypatch):
    monkeypatch.setattr(tiers._Run, "_attend", lambda *arguments: True)
    declare(root, fast={"a": PASSES})
    assert statuses(run(root)) == {"a": "failed"}


def test_two_tiers_may_use_one_name_and_only_runs_one_check(root):
    higher = {"unit": PASSES, "after": PASSES | {"needs": ["unit"]}}
    declare(root, fast={"unit": FAILS}, medium=higher)
    assert list(statuses(run(root, "medium"))) == ["unit", "medium:unit", "after"]
    result = run(root, "medium", only="after")
    assert statuses(result) == {"medium:unit": "passed", "after": "passed"}
    assert list(summary_lines(result))[-1][0].startswith("only after: PASS")
    assert not results.latest_runs(load_project(root))["medium"].passed


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({}, "has no checks"),
        ({"medium": {"a": PASSES}}, "has no checks"),
        ({"fast": {"a": PASSES | {"needs": ["b"]}}}, "not a check"),
        ({"fast": {"a": PASSES | {"needs": ["a"]}}}, "needs itself"),
        ({"fast": {"a": PASSES | {"needs": ["b"]}}, "full": {"b": PASSES}}, "higher tier"),
        ({"fast": {"a": PASSES | {"forbid": "error ("}}}, "regular expression"),
        ({"fast": {"user_folder": PASSES}}, "built-in"),
    ],
)
def test_a_faulty_declaration_is_a_usage_error(root, sections, words):
    declare(root, **sections)
    with pytest.raises(UsageError, match=words):
        run(root)


def test_the_summary_and_junit_show_each_failure(root):
    odd = python("import os; os.write(1, b'<b>\\x1b[31m\\x07\\xff&\\n'); os._exit(1)")
    declare(root, fast={"a<é>/=": odd, "bad": FAILS, "good": PASSES}, medium={"m": PASSES})
    result = run(root, "medium")
    lines = [text for text, _ in summary_lines(result)]
    assert lines[-1].startswith("medium: FAIL, 5 checks (2 passed, 2 failed, 1 blocked), ")
    place = lines.index("FAILED bad: exited with code 3")
    assert lines[place + 1] == "  | the cause"
    assert b"the cause" in (root / lines[place + 2].removeprefix("  log: ")).read_bytes()
    assert all(line.isprintable() for line in lines)
    write_junit(root / "out" / "junit.xml", result)
    suite = ElementTree.parse(root / "out" / "junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["5", "2", "1"]
    assert suite.find("testcase[@name='a<é>/=']/failure").text.startswith("<b>")


def test_failed_runs_are_kept_and_only_the_latest_pass(root, monkeypatch):
    monkeypatch.setattr(results, "FAILED_RUNS_KEPT", 2)
    declare(root, fast={"a": PASSES})
    for failure in ("first", None, "second", "third", None, None):
        last = run(root, runner=lambda request, failure=failure: CommandResult(failure, "output"))
    write(root, {".stepseal/runs/0099-fast/run.json": "[damaged"})
    runs = results.stored_runs(load_project(root))
    assert [each.checks[0].reason for each in runs] == [None, "third", "second"]
    assert runs[0] == last and all((root / each.checks[0].log).exists() for each in runs)
