"""Reads the JUnit XML that a test runner writes."""

import contextlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from stepseal.errors import StepsealError
from stepseal.wording import counted, listing

MAX_BYTES = 64 << 20  # for all of one check's reports
MAX_TESTS = 200_000
_MAX_DEPTH = 100
_MAX_MESSAGE, _MAX_DETAIL = 300, 4000  # characters kept for each test
_FAULTS = ("failure", "error")
_STATUS = {"fail": "failed", "failed": "failed"} | dict.fromkeys(
    ("disabled", "notrun", "skipped", "pending"), "skipped"
)
# ctest counts these as failures, and writes them as skips.
_COULD_NOT_RUN = ("Unable to find executable", "Required Files Missing", "Fixture dependency")
# Messages that say nothing. The runners that write them put the cause in the text.
_EMPTY_MESSAGES = ("", "failed", "pending")


class Case(NamedTuple):
    """One test."""

    suite: str
    name: str
    status: str  # passed, failed or skipped
    seconds: float = 0
    message: str = ""
    detail: str = ""

    @property
    def full_name(self) -> str:
        return self.name if self.suite in ("", self.name) else f"{self.suite}::{self.name}"


def count_cases(cases: Sequence[Case]) -> dict[str, int]:
    counts = Counter(case.status for case in cases)
    return {status: counts[status] for status in ("passed", "failed", "skipped")}


def tests_fault(cases: Sequence[Case]) -> str | None:
    """Why these results fail their check."""
    if failed := [case.full_name for case in cases if case.status == "failed"]:
        return f"{len(failed)} of {counted(len(cases), 'test')} failed: {listing(failed, 3)}"
    if not cases:
        return "no test ran"
    if all(case.status == "skipped" for case in cases):
        return f"no test ran: {len(cases)} skipped"
    return None


def read_reports(files: Mapping[str, Path]) -> list[Case]:
    """`files` are by the names to use in messages. Raises StepsealError for a faulty one."""
    from xml.parsers import expat

    cases: list[Case] = []
    room = MAX_BYTES
    for name, path in files.items():
        room -= path.stat().st_size
        if room < 0:
            raise StepsealError(
                f"the test report {name} is over the limit of {MAX_BYTES >> 20} MB; "
                "have the runner leave the tests' output out of it"
            )
        reader, parser = _Reader(cases), expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
        parser.CharacterDataHandler, parser.EntityDeclHandler = reader.text, _refuse_entity
        try:
            parser.Parse(path.read_bytes().lstrip(), True)
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise StepsealError(
                f"the test report {name} can't be read as JUnit XML ({error}); "
                "see in the log whether the runner finished"
            ) from None
    return cases


def _refuse_entity(*declaration: object) -> None:
    raise ValueError("it declares an entity")  # which could expand without limit


class _Element:
    def __init__(self, tag: str, attributes: dict[str, str], failed_before: int) -> None:
        self.tag, self.attributes, self.failed_before = tag, attributes, failed_before
        self.text = ""
        self.children: dict[str, _Element] = {}  # of a test: the first with each tag


class _Reader:
    """Keeps only the elements that are open, so memory does not grow with the tests' output."""

    def __init__(self, cases: list[Case]) -> None:
        self._cases = cases
        self._open: list[_Element] = []
        self._failed = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._open and tag not in ("testsuites", "testsuite"):
            raise ValueError(f"it starts with <{tag[:40]}>, not <testsuite>")
        if len(self._open) == _MAX_DEPTH:
            raise ValueError(f"it is nested over {_MAX_DEPTH} deep")
        self._open.append(_Element(tag, attributes, self._failed))

    def text(self, data: str) -> None:
        element = self._open[-1]
        if len(element.text) < _MAX_DETAIL:
            element.text = (element.text + data).lstrip()[:_MAX_DETAIL]

    def end(self, tag: str) -> None:
        element = self._open.pop()
        parent = self._open[-1] if self._open else element
        if tag == "testcase":
            self._add(_case_of(element, parent))
        elif parent.tag == "testcase":
            if tag in (*_FAULTS, "skipped", "system-out"):
                parent.children.setdefault(tag, element)
        elif tag in _FAULTS and parent.tag == "testsuite":  # its set-up failed
            self._add(Case("", _name(parent), "failed", 0, *_explanation(element, "")))
        elif tag in ("testsuite", "testsuites") and self._failed == element.failed_before:
            for key in ("failures", "errors"):
                if count := _number(element.attributes.get(key, "")):
                    message = f"the report has {key}={count:g}, and names no failed test"
                    self._add(Case("", _name(element), "failed", 0, message))
                    break

    def _add(self, case: Case) -> None:
        if len(self._cases) == MAX_TESTS:
            raise ValueError(f"it has over {MAX_TESTS:,} tests")
        self._cases.append(case)
        self._failed += case.status == "failed"


def _case_of(test: _Element, suite: _Element) -> Case:
    children = test.children
    fault = children.get("failure") or children.get("error")
    skip = children.get("skipped")
    status = _STATUS.get(test.attributes.get("status", ""), "skipped" if skip else "passed")
    if fault or (skip and skip.attributes.get("message", "").startswith(_COULD_NOT_RUN)):
        status = "failed"
    output = children["system-out"].text if "system-out" in children else ""
    why = _explanation(fault or skip or test, output) if status != "passed" else ("", "")
    group = test.attributes.get("classname", suite.attributes.get("name", ""))[:_MAX_MESSAGE]
    return Case(group, _name(test), status, _number(test.attributes.get("time", "")), *why)


def _explanation(element: _Element, output: str) -> tuple[str, str]:
    """A message of one line, and the longer text."""
    message, detail = element.attributes.get("message", "").strip(), element.text or output
    if message.lower() in _EMPTY_MESSAGES:
        message = detail or message
    elif message.startswith(("FAILED: res://", "ERROR: res://")):  # gdUnit4 gives only the place
        message = f"{detail} ({message.partition(' ')[2]})"
    return " ".join(message[:_MAX_DETAIL].split())[:_MAX_MESSAGE], detail.rstrip()


def _name(element: _Element) -> str:
    return element.attributes.get("name", "")[:_MAX_MESSAGE] or f"a {element.tag} with no name"


def _number(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    return 0
