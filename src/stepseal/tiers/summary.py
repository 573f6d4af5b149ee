"""A run in words, and as JUnit XML."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from stepseal.commands.junit import Case, count_cases
from stepseal.storage.atomic import write_bytes
from stepseal.storage.text import one_line
from stepseal.tiers.results import CheckResult, TierResult
from stepseal.wording import counted

Line = tuple[str, str | None]  # text, and its style in a terminal

_STYLES = {"passed": "green", "fresh": "dim", "failed": "red", "blocked": "yellow"}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def progress_line(check: CheckResult) -> Line:
    detail = {"fresh": "", "blocked": f"  ({check.reason})"}
    text = f"{check.status:<8}{check.name}{detail.get(check.status, f'  {check.seconds:.1f} s')}"
    if check.tests:
        counts = [f"{count} {status}" for status, count in check.tests.items() if count]
        text += f"  (tests: {', '.join(counts) or 'none'})"
    if check.why:
        text += f"  ({check.why})"
    return one_line(text), _STYLES[check.status]


def summary_lines(result: TierResult) -> Iterator[Line]:
    for check in result.checks:
        if check.status == "failed":
            yield "", None
            yield one_line(f"FAILED {check.name}: {check.reason}"), "bold red"
            for line in check.tail.splitlines():
                yield one_line(f"  | {line.expandtabs()}"), None
            if check.log:
                yield one_line(f"  log: {check.log}"), "dim"
    yield "", None
    for note in result.notes:
        yield one_line(f"note: {note}"), "yellow"
    yield verdict_line(result)


def verdict_line(result: TierResult) -> Line:
    counts = Counter(check.status for check in result.checks)
    tally = ", ".join(f"{counts[status]} {status}" for status in _STYLES if counts[status])
    checks = counted(len(result.checks), "check")
    subject = f"only {result.only}" if result.only else result.tier
    text = f"{subject}: {result.result}, {checks} ({tally}), {result.seconds:.1f} s"
    return one_line(text), "bold green" if result.passed else "bold red"


def write_junit(path: Path, result: TierResult) -> None:
    """A suite for the checks, then one for the tests of each check that has `junit`."""
    from xml.etree import ElementTree

    # Its tests stand for a check, unless it failed in a way that they don't show.
    own = [
        _as_case(check)
        for check in result.checks
        if not check.cases or not (check.holds or (check.tests or {}).get("failed"))
    ]
    suites = [(result.tier, own, result.seconds)]
    suites += [(each.name, list(each.cases), each.seconds) for each in result.checks if each.cases]
    every = [case for _, cases, _ in suites for case in cases]
    root = ElementTree.Element("testsuites", _totals(every, result.seconds))
    for name, cases, seconds in suites:
        suite = ElementTree.SubElement(root, "testsuite", _totals(cases, seconds), name=name)
        suite.set("timestamp", result.started.rstrip("Z"))
        for case in cases:
            test = ElementTree.SubElement(
                suite, "testcase", name=case.name, classname=case.suite, time=f"{case.seconds:.3f}"
            )
            if case.status == "failed":
                ElementTree.SubElement(test, "failure", message=case.message).text = case.detail
            elif case.status == "skipped":
                ElementTree.SubElement(test, "skipped", message=case.message)
            elif case.detail:
                ElementTree.SubElement(test, "system-out").text = case.detail
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    write_bytes(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode())


def _as_case(check: CheckResult) -> Case:
    """A fresh check is a pass. A blocked one is skipped, beside the failure that blocked it."""
    case = Case(check.tier, check.name, "passed", check.seconds)
    if check.status == "blocked":
        return case._replace(status="skipped", message=f"blocked: {check.reason}")
    if check.status == "fresh":
        return case._replace(detail="fresh: unchanged since it passed")
    if check.holds:
        return case
    return case._replace(status="failed", message=check.reason or "", detail=check.tail)


def _totals(cases: list[Case], seconds: float) -> dict[str, str]:
    counts = count_cases(cases)
    return {
        "tests": str(len(cases)),
        "failures": str(counts["failed"]),
        "errors": "0",
        "skipped": str(counts["skipped"]),
        "time": f"{seconds:.3f}",
    }
