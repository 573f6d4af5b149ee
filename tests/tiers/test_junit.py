"""A runner's own results decide its check."""

from xml.etree import ElementTree

import pytest
from support.tiers import check_named, declare, python, run, write

from stepseal.commands import junit
from stepseal.errors import StepsealError
from stepseal.tiers.summary import write_junit

PASSED = '<testcase classname="s" name="good" time="0.5"/>'
COPY = "import shutil; shutil.copy('given', 'unit.xml')"


def suite(*cases, more=""):
    return f'<testsuites><testsuite name="s" {more}>{"".join(cases)}</testsuite></testsuites>'


def read(root, data):
    (root / "r.xml").write_bytes(data.encode() if isinstance(data, str) else data)
    return junit.read_reports({"r.xml": root / "r.xml"})


@pytest.mark.parametrize(
    ("inner", "status", "message"),
    [
        ('><failure message="1 != 2">trace</failure>', "failed", "1 != 2"),
        ('><error message="in set-up"/>', "failed", "in set-up"),
        ('status="fail"><failure message=""/><system-out>why\n</system-out>', "failed", "why"),
        (
            '><failure message="FAILED: res://a.gd:3">\n why</failure>',
            "failed",
            "why (res://a.gd:3)",
        ),
        ('><skipped message="Unable to find executable"/>', "failed", "Unable to find executable"),
        ('><skipped message="later"/>', "skipped", "later"),
        ('status="disabled">', "skipped", ""),
        ("><system-out>error</system-out><flakyFailure/>", "passed", ""),
    ],
)
def test_each_runners_way_of_saying_it(root, inner, status, message):
    (case,) = read(root, suite(f'<testcase name="t" time="nan" {inner}</testcase>'))
    assert (case.full_name, case.status, case.message, case.seconds) == ("s::t", status, message, 0)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_usual_encoding(root, encoding):
    assert read(root, suite('<testcase name="größe"/>').encode(encoding))[0].name == "größe"


@pytest.mark.parametrize(
    ("report", "fault"),
    [
        (suite(), "no test ran"),
        (suite('<testcase name="t"><skipped/></testcase>'), "no test ran: 1 skipped"),
        (suite(PASSED, more='errors="1"'), "1 of 2 tests failed: s"),
        (suite(PASSED, '<error message="set-up"/>'), "1 of 2 tests failed: s"),
        (suite(PASSED), None),
    ],
)
def test_what_fails_a_report(root, report, fault):
    assert junit.tests_fault(read(root, report)) == fault


@pytest.mark.parametrize(
    "data",
    [
        "",
        suite(PASSED)[:-9],
        "<html/>",
        '<!DOCTYPE a [<!ENTITY b "c">]><testsuite>&b;</testsuite>',
        '<?xml version="1.0" encoding="unknown"?><testsuite/>',
        "<testsuite>" * 200,
        suite(PASSED * 100),
    ],
    ids=["empty", "cut", "other", "entity", "encoding", "deep", "huge"],
)
def test_a_damaged_or_huge_report_is_one_line(root, monkeypatch, data):
    monkeypatch.setattr(junit, "MAX_BYTES", 4000)
    with pytest.raises(StepsealError, match=r"^the test report r\.xml [^\n]*$"):
        read(root, data)


def test_failed_tests_fail_a_check_that_exits_0_and_all_reach_our_report(root):
    bad = [f'<testcase name="t{n}"><failure message="got {n}"/></testcase>' for n in range(34)]
    write(root, {"given": suite(*bad, PASSED * 466)})
    declare(root, fast={"unit": python(COPY, junit="unit.xml", hint="Look.")}, guard=[])
    result = run(root)
    check = check_named(result, "unit")
    assert check.reason.startswith("34 of 500 tests failed") and (root / "unit.xml").exists()
    assert check.tail.splitlines() == [f"s::t{n}: got {n}" for n in range(34)]
    assert result.as_json()["checks"][0]["tests"] == {"passed": 466, "failed": 34, "skipped": 0}
    write_junit(root / "ours.xml", result)
    ours = ElementTree.parse(root / "ours.xml").getroot()
    assert (ours.get("tests"), ours.get("failures")) == ("500", "34")
    assert len(ours.findall(".//testcase")) == 500


def test_a_fresh_check_keeps_its_tests_and_an_old_report_is_no_pass(root):
    write(root, {"given": suite(PASSED)})
    declare(root, fast={"unit": python(COPY, junit="unit.xml", inputs=["."])})
    first, second = (check_named(run(root), "unit") for _ in range(2))
    assert second.status == "fresh" and second.cases == first.cases != ()
    declare(root, fast={"unit": python("", junit="unit.xml")})
    assert "wrote no test report at unit.xml" in check_named(run(root), "unit").reason


def test_real_pytest(root):
    write(root, {"test_a.py": "def test_good(): pass\ndef test_bad(): assert 1 == 2, 'né'"})
    command = ["python", "-m", "pytest", "--junitxml=unit.xml"]
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    declare(root, fast={"unit": {"run": command, "junit": "unit.xml", "env": env}})
    check = check_named(run(root), "unit")
    assert check.tests == {"passed": 1, "failed": 1, "skipped": 0}
    assert check.tail.startswith("test_a::test_bad: AssertionError: né")
