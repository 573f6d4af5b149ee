"""The report's section on receipts."""

from xml.etree.ElementTree import Element

from stepseal.receipts.receipt import Receipt
from stepseal.receipts.viewing import CaptureView, Pairs, ReceiptView
from stepseal.report.findings import speed_line, when
from stepseal.report.markup import el, picture, tag
from stepseal.report.plot import plot_history, plot_pairs
from stepseal.wording import shortened

_MOST_LISTED = 40


def receipts_section(views: list[ReceiptView]) -> list[Element]:
    parts = [_receipt(view) for view in views] or [el("p.faint", "There are no workloads.")]
    return [el("h2", "Receipts"), *parts]


def _receipt(view: ReceiptView) -> Element:
    captures = [_capture(each) for each in view.captures]
    plots = [plot for each in view.pairs for plot in _plots(each)]
    failures = [
        el(
            "details",
            el("summary", el("b", f"A run {each.how}"), " ", el("span.faint", each.date)),
            _list(each.problems),
            el("p.faint", f"Logs: {each.logs}"),
            **({"open": ""} if place == 0 else {}),
        )
        for place, each in enumerate(view.failures)
    ]
    return el(
        "article",
        el("h3", view.workload, " ", tag(view.status, view.status == "current")),
        view.problem and el("p.bad", view.problem),
        view.receipt and [el("p.faint", line) for line in _provenance(view.receipt)],
        view.since and _changes(view),
        failures,
        captures and el("div.captures", captures),
        plots and el("div.plots", plots),
    )


def _changes(view: ReceiptView) -> list[Element]:
    if not view.changes:
        return [el("p.faint", f"Results unchanged since {view.since}.")]
    heading = el("p", el("b", f"Results changed since {view.since}"))
    return [heading, _list(list(map(str, view.changes)))]


def _list(lines: list[str]) -> Element:
    return el("ul", [el("li", line) for line in shortened(lines, _MOST_LISTED)])


def _capture(capture: CaptureView) -> Element:
    review = capture.review
    said = [
        tag(review.verdict, review.verdict == "read") if review else tag("unread", None),
        review and f" by {review.by} ",
        review and review.agent and [tag("agent", None), " "],
        review and tag("signed" if capture.signed else "unsigned", None),
        review and f" {review.note}",
    ]
    shown = picture(capture.data, capture.media_type, capture.name)
    return el("figure", shown, el("figcaption", capture.name, " ", said))


def _plots(pairs: Pairs) -> list[Element]:
    caption = el("figcaption", el("b", pairs.label), speed_line(pairs))
    figures = [el("figure", caption, plot_pairs(pairs))]
    if len(pairs.history) > 1:
        about = f"the median speed-up and its spread, in {len(pairs.history)} receipts"
        caption = el("figcaption", el("b", f"{pairs.label}, over git history"), about)
        figures.append(el("figure", caption, plot_history(pairs)))
    return figures


def _provenance(receipt: Receipt) -> list[str]:
    context, results = receipt.context, receipt.results
    host, commit = context.host, context.commit
    where = [
        when(context.date),
        f"{host.system} {host.machine}, {host.cpu}, {host.cores} cores",
        *(f"{tool} {version}" for tool, version in context.tools.items()),
        commit and f"commit {commit[:12]}{', dirty' if context.dirty else ''}",
    ]
    what = [
        f"Input files: {len(receipt.inputs.files):,}",
        f"cases: {len(results.cases):,}" if results.cases else None,
        f"negative controls rejected: {', '.join(results.controls)}" if results.controls else None,
    ]
    return [" · ".join(filter(None, line)) for line in (where, what)]
