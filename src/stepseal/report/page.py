"""The report as one HTML file. It has no script, and refers to no other file."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from stepseal.pipeline import STEPS
from stepseal.report.findings import Findings, Judged, refusal_lines, when
from stepseal.report.markup import el, picture, tag, tone
from stepseal.report.receipts import receipts_section
from stepseal.report.releases import releases_section
from stepseal.report.tiers import tiers_section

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
        el("header", el("h1", title), el("p.faint", when(findings.date))),
        el("nav", headlines),
        el("section", _models(findings, thumbnails), id="models"),
        el("section", tiers_section(findings), id="tiers"),
        el("section", receipts_section(findings.receipts), id="receipts"),
        findings.releases and el("section", releases_section(findings.releases), id="releases"),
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
