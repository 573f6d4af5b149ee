"""Whether each receipt still holds for today's files. Compares digests, and runs nothing."""

from dataclasses import dataclass
from pathlib import Path

from stepseal.errors import StepsealError, UsageError
from stepseal.policy.project import Project
from stepseal.receipts import plan, store, values
from stepseal.receipts.capture_reviews import reviews_path, standing_reviews
from stepseal.receipts.inputs import input_changes
from stepseal.receipts.receipt import DamagedEvidence, Receipt
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.storage.text import one_line
from stepseal.wording import shortened

_MOST_NAMED = 8


@dataclass(frozen=True)
class ReceiptStatus:
    workload: str
    status: str  # current, stale, rejected, missing, damaged or orphaned
    reasons: tuple[str, ...] = ()
    receipt: Receipt | None = None

    @property
    def fix(self) -> str:
        if self.status == "orphaned":
            return "delete it, or declare the workload again"
        if self.status == "rejected":
            return f"fix the capture and run `{plan.qualify_command(self.workload)}`"
        if self.reasons and self.reasons[0].startswith(reviews_path(self.workload)):
            return "restore it from git"
        return f"run `{plan.qualify_command(self.workload)}`"

    @property
    def problem(self) -> str | None:
        if self.status == "current":
            return None
        named = shortened(self.reasons, _MOST_NAMED)
        return one_line(f"{self.status.upper()} {self.workload}: {', '.join(named)}; {self.fix}")


def verify_problems(project: Project) -> list[str]:
    return [problem for each in receipt_statuses(project) if (problem := each.problem)]


def receipt_statuses(project: Project) -> list[ReceiptStatus]:
    """One for each workload, then one for each file of evidence that no workload owns."""
    names = project.workloads
    return [receipt_status(project, name) for name in names] + [
        ReceiptStatus(owner, "orphaned", (f"{path} has no workload in {PIPELINE_FILE}",))
        for path, owner in store.stored_files(project.root).items()
        if owner not in names
    ]


def receipt_status(project: Project, name: str) -> ReceiptStatus:
    workload = plan.workload_named(project, name)
    found = _stored(project.root, name)
    if found.receipt is None:
        # A `qualify` in another process may have changed the pair between our two reads.
        found = _stored(project.root, name)
    if found.receipt is None:
        return found
    reasons = tuple(staleness(project.root, workload, found.receipt))
    try:
        reviews = standing_reviews(project.root, found.receipt).values()
    except DamagedEvidence as error:
        return ReceiptStatus(name, "damaged", (f"{reviews_path(name)} {error}",))
    rejected = tuple(f"{each.capture} was {each}" for each in reviews if each.verdict == "rejected")
    status = "stale" if reasons else "rejected" if rejected else "current"
    return ReceiptStatus(name, status, reasons or rejected, found.receipt)


def staleness(root: Path, workload: plan.Workload, receipt: Receipt) -> list[str]:
    recorded = receipt.inputs
    reasons = [
        f"{PIPELINE_FILE} changed {field} from {before} to {now}"
        for field, before, now in values.differences(
            *(values.storable(side, str) for side in (recorded.parameters, workload.parameters))
        )
    ]
    try:
        return reasons + input_changes(root, workload, receipt)
    except UsageError:
        raise
    except StepsealError as error:
        return [*reasons, str(error)]


def _stored(root: Path, name: str) -> ReceiptStatus:
    evidence = store.Evidence.of(root, name)
    path = evidence.receipt_path
    try:
        receipt = evidence.receipt()
        if receipt.workload != name:
            raise DamagedEvidence(f"is the receipt of {receipt.workload}")
        path = evidence.trace_path
        evidence.check_trace(receipt)
    except DamagedEvidence as error:
        status = "damaged" if path.exists() else "missing"
        return ReceiptStatus(name, status, (f"{store.FOLDER}/{path.name} {error}",))
    return ReceiptStatus(name, "current", receipt=receipt)
