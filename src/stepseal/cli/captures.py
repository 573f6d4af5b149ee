"""`sheets`, `read` and `reject`, when they are given a workload or WORKLOAD/CAPTURE."""

from typing import TYPE_CHECKING

from stepseal.cli.output import emit_json, say
from stepseal.errors import StepsealError, UsageError
from stepseal.policy.project import Project
from stepseal.storage.atomic import write_if_changed
from stepseal.storage.paths import is_plain_relative
from stepseal.storage.text import one_line
from stepseal.wording import suggestion

if TYPE_CHECKING:
    from stepseal.build.reviews import Review
    from stepseal.receipts.viewing import CaptureView


def names_captures(project: Project, names: tuple[str, ...]) -> bool:
    """A model comes first when a workload has its name: WORKLOAD/ then names the captures."""
    found = [n not in project.models and n.partition("/")[0] in project.workloads for n in names]
    if any(found) and not all(found):
        raise UsageError("name models or workloads, not both; use a command for each")
    return any(found)


def print_captures(project: Project, names: tuple[str, ...]) -> None:
    """Takes them out of the trace, so that a viewer can open them."""
    for workload, captures in _chosen(project, names).items():
        for capture in (each for each in captures if is_plain_relative(each.name)):
            path = project.cache_dir / "captures" / workload / capture.name
            write_if_changed(path, capture.data, durable=False)
            say(one_line(str(path)))


def review_captures(
    project: Project, names: tuple[str, ...], given: "Review", as_json: bool
) -> int:
    from stepseal.receipts.capture_reviews import CaptureReview, add_reviews, today

    done = []
    for workload, captures in _chosen(project, names).items():
        reviews = [
            CaptureReview(
                each.name,
                each.digest,
                "rejected" if given.rejected else "read",
                given.by,
                given.is_agents,
                given.note,
                today(),
            )
            for each in captures
        ]
        add_reviews(project, workload, reviews, given.key)
        done += [(workload, review) for review in reviews]
    if as_json:
        rows = [{"workload": w, "capture": r.capture, "verdict": r.verdict} for w, r in done]
        emit_json({"captures": rows})
    for workload, review in [] if as_json else done:
        say(one_line(f"{workload}/{review.capture}: {review}"))
    return 0


def _chosen(project: Project, names: tuple[str, ...]) -> dict[str, list["CaptureView"]]:
    from stepseal.receipts.viewing import load_receipt

    chosen: dict[str, list[CaptureView]] = {}
    for workload, _, name in (typed.partition("/") for typed in dict.fromkeys(names)):
        view = load_receipt(project, workload)
        if view.status not in ("current", "rejected"):
            raise StepsealError(str(view.problem))
        known = [each.name for each in view.captures]
        if not known:
            raise UsageError(f"the workload {workload} has no captures")
        if name and name not in known:
            raise UsageError(f"{workload} has no capture called {name}; {suggestion(name, known)}")
        chosen.setdefault(workload, []).extend(c for c in view.captures if name in ("", c.name))
    return chosen
