"""The report's section on releases."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from stepseal.records.release import ReleaseRecord, Reviewer, ShippedModel
from stepseal.report.findings import ReleaseView, when
from stepseal.report.markup import el, tag


def releases_section(releases: Sequence[ReleaseView]) -> list[Element]:
    about = "What each preset's last release holds. A model's bytes include all that it uses."
    return [el("h2", "Releases"), el("p.faint", about), *map(_release, releases)]


def _release(view: ReleaseView) -> Element:
    record = view.record
    if record is None:
        return el(
            "article", el("h3", view.name, " ", tag("damaged", False)), el("p.bad", view.problem)
        )
    state = tag("today's files", True) if view.is_current else tag("older files", None)
    heads = el("tr.faint", el("td", "Model"), el("td", "Reviews"), _numbers("Triangles", "Bytes"))
    rows = [_model(each) for each in sorted(record.models, key=lambda each: -each.bytes)]
    files = [el("li", name, " ", el("span.faint", sha[:12])) for name, sha in record.files.items()]
    changes = [el("li", each) for each in record.changes or ()]
    return el(
        "article",
        el("h3", view.name, " ", state),
        el("p.faint", _provenance(record)),
        el("ul", files),
        changes and [el("p", el("b", "Since the release before")), el("ul", changes)],
        record.changes == [] and el("p", "No model has changed since the release before."),
        rows and el("table", heads, rows),
        [el("p.faint", f"Note: {note}") for note in record.notes],
    )


def _provenance(record: ReleaseRecord) -> str:
    facts = [
        when(record.date),
        f"signed by {record.by}" if record.by else "unsigned",
        f"level {record.level}",
        record.tier and f"tier {record.tier}",
        record.commit and f"commit {record.commit[:12]}",
        f"stamp {record.stamp[:12]}",
        f"Godot {record.engine}",
        "started" if record.started else "not started",
    ]
    return " · ".join(filter(None, facts))


def _model(model: ShippedModel) -> Element:
    reviews = [el("div", _review(each)) for each in model.reviewers]
    triangles = "" if model.triangles is None else f"{model.triangles:,}"
    return el(
        "tr",
        el("td", model.path),
        el("td", tag("legacy", None) if model.status == "legacy" else reviews),
        _numbers(triangles, f"{model.bytes:,}"),
    )


def _numbers(*texts: str) -> list[Element]:
    return [el("td.time", text) for text in texts]


def _review(review: Reviewer) -> str:
    caveats = ["an agent"] * review.agent + ["signed" if review.signed else "unsigned"]
    return f"{review.action.capitalize()} by {review.by} ({', '.join(caveats)}) {review.date}"
