"""The report as one HTML file. It has no script, and refers to no other file."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from stepseal.pipeline import STEPS
from stepseal.receipts.receipt import Receipt
from stepseal.receipts.viewing import ReceiptView
from stepseal.report.findings import Findings, Judged, refusal_lines, speed_line
from stepseal.report.markup import el, picture, tag, tone
from stepseal.report.plot import plot_pairs
from stepseal.tiers.results import CheckResult, TierResult

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_MARKS = {"passed": "✓", "does_not_apply": "-", "unread": "?", "stale": "~", "failed": "✕"}


def html_page(findings: Findings, thumbnails: Sequence[bytes | None]) -> bytes:
    title = f"{findings.name}: stepseal report"
    head = el(
        "head",
        el("meta", charset="utf-8"),
        el("meta", name="viewport", content="width=device-width, initial-scale=1"),
        el("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        el("title", title),
        el("style", Path(__file__).with_name("report.css").read_text("utf-8")),
    )
    headlines = [
        el(f"a.{tone(good)}", el("small", topic), text, href=f"#{topic.lower()}")
        for topic, text, good in findings.headlines()
    ]
    body = el(
        "body",
        el("header", el("h1", title), el("p.faint", _when(findings.date))),
        el("nav", headlines),
        el("section", _models(findings, thumbnails), id="models"),
        el("section", _tiers(findings), id="tiers"),
        el("section", _receipts(findings.receipts), id="receipts"),
    )
    text = tostring(el("html", head, body, lang="en"), encoding="unicode", method="html")
    return f"<!doctype html>\n{text}\n".encode(errors="backslashreplace")


def _models(findings: Findings, thumbnails: Sequence[bytes | None]) -> list[Element]:
    cards = [_model(*pair) for pair in zip(findings.models, thumbnails, strict=True)]
    refused = len(findings.refused)
    key = [[el(f"span.dot.{s}", mark), f" {s.replace('_', ' ')} "] for s, mark in _MARKS.items()]
    return [
        el("h2", "Models"),
        el(
            "p.faint.key",
            [f"Steps 1 to {len(STEPS)}: ", key] if cards else "pipeline.yaml lists no models.",
        ),
        el("div.cards.wide", cards[:refused]),
        el("div.cards", cards[refused:]),
    ]


def _model(judged: Judged, thumbnail: bytes | None) -> Element:
    facts, verdict, status = judged
    model = facts.model
    triangles = facts.record.triangles
    about = [
        model.model_class.name,
        isinstance(triangles, int) and f"{triangles:,} triangles",
        status.installed and "installed",
    ]
    dots = [
        el(
            f"span.dot.{step.state}",
            _MARKS.get(step.state, "·"),
            title=f"{step.number} {step.name}: {step.reason or step.state.replace('_', ' ')}",
        )
        for step in status.steps
    ]
    reviews = [
        el(
            "p.faint",
            f"{review.action.capitalize()} by {review.by} ",
            [tag(caveat.removeprefix("an "), None) for caveat in review.caveats],
            f" {review.date}",
            review.words and [": ", el("q", review.words)],
        )
        for review in status.reviews
    ]
    refusals = [el("li", el("b", where), f": {why}") for where, why in refusal_lines(verdict)]
    return el(
        "article.model",
        picture(thumbnail, "image/jpeg", model.name)
        if thumbnail
        else el("div.blank", "no picture"),
        el(
            "div",
            el("h3", model.name, " ", tag("PASS" if verdict.passed else "REFUSED", verdict.passed)),
            el("p.faint", " · ".join(word for word in about if word)),
            el("p.dots", dots),
            reviews,
            refusals and el("ul", refusals),
        ),
    )


def _tiers(findings: Findings) -> list[Element]:
    parts = [el("h2", "Tiers")]
    if findings.tiers:
        parts.append(el("p.faint", "The latest run of each. Files may have changed since."))
    else:
        parts.append(el("p.faint", "No tier has been run."))
    for name, run in findings.tiers.items():
        heading = el("h3", name, " ", tag(run.result, run.passed) if run else tag("not run", None))
        parts.append(el("article", heading, run and [el("p.faint", _timing(run)), _checks(run)]))
    if findings.failed_runs:
        parts.append(el("h3.between", "Other failed runs"))
    for run in findings.failed_runs:
        failed = ", ".join(check.name for check in run.checks if check.status == "failed")
        summary = el("summary", el("b", run.tier), f" {failed} ", el("span.faint", _timing(run)))
        parts.append(el("article", el("details", summary, _checks(run))))
    return parts


def _checks(run: TierResult) -> list[Element]:
    rows = [_check(check) for check in sorted(run.checks, key=lambda check: check.holds)]
    return [el("table", rows), *(el("p.faint", f"Note: {note}") for note in run.notes)]


def _check(check: CheckResult) -> Element:
    return el(
        "tr",
        el("td.status", tag(check.status, None if check.status == "blocked" else check.holds)),
        el("td", el("b", check.name), " ", check.reason, check.tail and el("pre", check.tail)),
        el("td.time", check.status in ("passed", "failed") and f"{check.seconds:,.1f} s"),
    )


def _receipts(views: list[ReceiptView]) -> list[Element]:
    parts = [_receipt(view) for view in views] or [el("p.faint", "There are no workloads.")]
    return [el("h2", "Receipts"), *parts]


def _receipt(view: ReceiptView) -> Element:
    captures = [
        el("figure", picture(each.data, each.media_type, each.name), el("figcaption", each.name))
        for each in view.captures
    ]
    plots = [
        el("figure", el("figcaption", el("b", each.label), speed_line(each)), plot_pairs(each))
        for each in view.pairs
    ]
    return el(
        "article",
        el("h3", view.workload, " ", tag(view.status, view.status == "current")),
        view.problem and el("p.bad", view.problem),
        view.receipt and [el("p.faint", line) for line in _provenance(view.receipt)],
        captures and el("div.captures", captures),
        plots and el("div.plots", plots),
    )


def _provenance(receipt: Receipt) -> list[str]:
    context, results = receipt.context, receipt.results
    host, commit = context.host, context.commit
    where = [
        _when(context.date),
        f"{host.system} {host.machine}, {host.cpu}, {host.cores} cores",
        *(f"{tool} {version}" for tool, version in context.tools.items()),
        commit and f"commit {commit[:12]}",
    ]
    what = [
        f"Input files: {len(receipt.inputs.files):,}",
        f"cases: {len(results.cases):,}" if results.cases else None,
        f"negative controls rejected: {', '.join(results.controls)}" if results.controls else None,
    ]
    return [" · ".join(filter(None, line)) for line in (where, what)]


def _timing(run: TierResult) -> str:
    return f"{_when(run.started)}, {run.seconds:,.1f} s"


def _when(stamp: str) -> str:
    return f"{stamp[:10]} {stamp[11:16]} UTC" if stamp.endswith("Z") else stamp
