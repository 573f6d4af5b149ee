"""The report in a few lines of Markdown, for a pull request's comment or a CI job's summary."""

import re

from stepseal.gate.verdict import Verdict
from stepseal.report.findings import Findings, caveats, refusal_lines, speed_line
from stepseal.storage.text import one_line
from stepseal.wording import and_more, shortened

_MOST_LISTED = 10
_LONGEST = 300


def markdown_summary(findings: Findings) -> str:
    lines = [f"## stepseal report on {_text(findings.name)}", ""]
    lines += [f"- **{topic}:** {text}" for topic, text, _ in findings.headlines()]
    sections = {
        "Refused": [_refusal(each.verdict) for each in findings.refused],
        "Tiers that don't hold": [
            f"{standing.tier} {standing.state}: {_text(standing.reason)}"
            for standing, _ in findings.tiers
            if standing.reason
        ],
        "Failed checks": list(
            dict.fromkeys(
                f"{check.tier}: {_text(check.name)}: {_text(check.reason or 'failed')}"
                for _, run in findings.tiers
                for check in (run.checks if run else [])
                if check.status == "failed"
            )
        ),
        "Receipts that don't hold": [_text(v.problem) for v in findings.receipts if v.problem],
        "Changed results": [
            f"{_text(view.workload)}: {_text(str(change))}"
            for view in findings.receipts
            for change in view.changes
        ],
        "Failed runs of workloads": [
            f"{_text(view.workload)}, {run.date}: {_text(run.problems[0])}"
            for view in findings.receipts
            for run in view.failures[:1]
        ],
        "Speed": [
            f"{_text(view.workload)} {_text(pairs.label)}: {speed_line(pairs)}"
            for view in findings.receipts
            if view.status == "current"
            for pairs in view.pairs
        ],
        "Release records that don't hold": [
            _text(v.problem) for v in findings.releases if v.problem
        ],
        "Changed in the last release": [
            f"{_text(view.name)}: {_text(change)}"
            for view in findings.releases
            for change in (view.record and view.record.changes) or ()
        ],
        "Reviews": _reviews(findings),
        "Approved": [
            f"{_text(each.status.model)}: by {_text(last.by)} on {last.date}: {_text(last.words)}"
            for each in findings.models
            if (last := each.status.approval)
        ],
    }
    for heading, entries in sections.items():
        if shown := shortened(entries, _MOST_LISTED):
            lines += ["", f"### {heading}", "", *(f"- {each}" for each in shown)]
    return "\n".join(lines) + "\n"


def _refusal(verdict: Verdict) -> str:
    (steps, reason), *others = refusal_lines(verdict)
    more = f" ({and_more(len(others))})" if others else ""
    return f"{_text(verdict.model)}: {steps}: {_text(reason)}{more}"


def _reviews(findings: Findings) -> list[str]:
    steps = [step for each in findings.models for step in each.status.steps]
    given = [caveats(step) for step in steps if step.by and step.state == "passed"]
    agent, unsigned = (sum(word in each for each in given) for word in ("agent", "unsigned"))
    return [f"{len(given):,} in all: {agent:,} by agents, {unsigned:,} unsigned"] if given else []


def _text(text: str) -> str:
    """As code, the one place where Markdown makes no link, mention, picture or markup of it."""
    text = one_line(text if len(text) <= _LONGEST else text[:_LONGEST] + "...")
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{text}{padding}{fence}"
