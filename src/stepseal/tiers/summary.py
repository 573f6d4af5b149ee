"""A run in words, and as JUnit XML."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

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
    """A fresh check is a pass. A blocked one is skipped, beside the failure that blocked it."""
    from xml.etree import ElementTree

    counts = Counter(check.status for check in result.checks)
    totals = {
        "tests": str(len(result.checks)),
        "failures": str(counts["failed"]),
        "errors": "0",
        "skipped": str(counts["blocked"]),
        "time": f"{result.seconds:.3f}",
    }
    root = ElementTree.Element("testsuites", totals)
    suite = ElementTree.SubElement(
        root, "testsuite", totals, name=result.tier, timestamp=result.started.rstrip("Z")
    )
    for check in result.checks:
        case = ElementTree.SubElement(
            suite, "testcase", name=check.name, classname=check.tier, time=f"{check.seconds:.3f}"
        )
        if check.status == "failed":
            ElementTree.SubElement(case, "failure", message=check.reason or "").text = check.tail
        elif check.status == "blocked":
            ElementTree.SubElement(case, "skipped", message=f"blocked: {check.reason}")
        elif check.status == "fresh":
            ElementTree.SubElement(case, "system-out").text = "fresh: unchanged since it passed"
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    write_bytes(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode())
