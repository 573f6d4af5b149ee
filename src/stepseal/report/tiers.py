"""The report's section on tiers."""

from xml.etree.ElementTree import Element

from stepseal.policy.sections.tiers import TIERS
from stepseal.records.tier import CheckRecord, TierRecord
from stepseal.report.findings import Findings, TierView, when
from stepseal.report.markup import el, tag
from stepseal.tiers.results import CheckResult, TierResult


def tiers_section(findings: Findings) -> list[Element]:
    about = "Each tier's records, against today's files." if findings.tiers else "No tier has run."
    parts = [el("h2", "Tiers"), el("p.faint", about), *map(_tier, findings.tiers)]
    if findings.failed_runs:
        parts.append(el("h3.between", "Other failed runs"))
    for run in findings.failed_runs:
        failed = ", ".join(check.name for check in run.checks if check.status == "failed")
        timing = f"{when(run.started)}, {run.seconds:,.1f} s"
        summary = el("summary", el("b", run.tier), f" {failed} ", el("span.faint", timing))
        rows = [_row(check) for check in sorted(run.checks, key=lambda check: check.holds)]
        parts.append(el("article", el("details", summary, el("table", rows), _notes(run))))
    return parts


def _tier(view: TierView) -> Element:
    standing, record = view.standing, view.standing.record
    here = {check.name: check for check in view.run.checks} if view.run else {}
    included = TIERS[: TIERS.index(standing.tier) + 1]
    checks = [check for check in record.checks if check.tier in included] if record else []
    rows = [_row(here.get(each.name, each)) for each in sorted(checks, key=lambda c: c.holds)]
    return el(
        "article",
        el("h3", standing.tier, " ", tag(standing.state, view.is_good)),
        standing.reason and el("p.bad", standing.reason),
        record and el("p.faint", _provenance(record, str(standing.path))),
        # A stale record's passes say nothing about today's files, so they are folded away.
        rows and standing.state == "stale" and _folded("The checks on the older files", rows),
        rows and standing.state != "stale" and el("table", rows),
        view.run and _notes(view.run),
    )


def _folded(summary: str, rows: list[Element]) -> Element:
    return el("details", el("summary", summary), el("table", rows))


def _provenance(record: TierRecord, path: str) -> str:
    signature = f"signed by {record.by}" if record.by else "unsigned"
    is_evidence = path.startswith("evidence/")
    facts = [
        f"{path}, {signature}" if is_evidence else f"A run of {record.tier} in this checkout",
        when(record.started),
        record.commit and f"commit {record.commit[:12]}{', dirty' * record.dirty}",
        f"stamp {record.stamp[:12]}",
        *(f"{tool} {version[:32]}" for tool, version in record.tools.items()),
    ]
    return " · ".join(filter(None, facts))


def _notes(run: TierResult) -> list[Element]:
    return [el("p.faint", f"Note: {note}") for note in run.notes]


def _row(check: CheckResult | CheckRecord) -> Element:
    """Only a run in this checkout has reasons, logs and times."""
    ran = check if isinstance(check, CheckResult) else None
    counts = ", ".join(f"{count:,} {how}" for how, count in (check.tests or {}).items())
    is_judged = check.holds or check.status == "failed"
    return el(
        "tr",
        el("td.status", tag(check.status, check.holds if is_judged else None)),
        el(
            "td",
            el("b", check.name),
            " ",
            counts and el("span.faint", f"Tests: {counts}. "),
            ran and [ran.reason, ran.tail and el("pre", ran.tail)],
        ),
        el("td.time", ran and ran.status in ("passed", "failed") and f"{ran.seconds:,.1f} s"),
    )
