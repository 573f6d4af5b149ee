"""Whether each receipt still speaks for today's files. Compares digests, and runs nothing."""

from dataclasses import dataclass
from pathlib import Path

from stepseal.errors import StepsealError, UsageError
from stepseal.policy.project import Project
from stepseal.receipts import inputs, plan, store, values
from stepseal.receipts.receipt import DamagedEvidence, Receipt
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.storage.text import one_line

_MOST_NAMED = 8


@dataclass(frozen=True)
class Standing:
    workload: str
    status: str  # current, stale, missing, damaged or orphaned
    reasons: tuple[str, ...] = ()
    receipt: Receipt | None = None

    @property
    def fix(self) -> str:
        if self.status == "orphaned":
            return "delete it, or declare the workload again"
        return f"run `{plan.qualify_command(self.workload)}`"

    @property
    def problem(self) -> str | None:
        if self.status == "current":
            return None
        named = list(self.reasons[:_MOST_NAMED])
        if more := len(self.reasons) - len(named):
            named.append(f"and {more:,} more")
        return one_line(f"{self.status.upper()} {self.workload}: {', '.join(named)}; {self.fix}")


def standings(project: Project) -> list[Standing]:
    """One for each workload, then one for each file of evidence that no workload owns."""
    names = plan.workload_names(project)
    return [standing(project, name) for name in names] + [
        Standing(owner, "orphaned", (f"{path} has no workload in {PIPELINE_FILE}",))
        for path, owner in store.stored_files(project.root).items()
        if owner not in names
    ]


def standing(project: Project, name: str) -> Standing:
    workload = plan.workload_named(project, name)
    found = _stored(project.root, name)
    if found.receipt is None:
        # A `qualify` in another process may have changed the pair between our two reads.
        found = _stored(project.root, name)
    if found.receipt is None:
        return found
    reasons = tuple(staleness(project.root, workload, found.receipt))
    return Standing(name, "stale" if reasons else "current", reasons, found.receipt)


def staleness(root: Path, workload: plan.Workload, receipt: Receipt) -> list[str]:
    recorded = receipt["inputs"]
    reasons = [
        f"{PIPELINE_FILE} changed {field} from {before} to {now}"
        for field, before, now in values.differences(
            *(values.storable(side, str) for side in (recorded["parameters"], parameters(workload)))
        )
    ]
    try:
        today, _ = inputs.input_digests(root, workload)
    except UsageError:
        raise
    except StepsealError as error:
        return [*reasons, str(error)]
    return reasons + inputs.changes(recorded["files"], today)


def parameters(workload: plan.Workload) -> dict:
    """The entry as a receipt holds it. Ranges may pass 53 bits, and shape no recorded result."""
    return {key: value for key, value in workload.parameters.items() if key != "draw"}


def _stored(root: Path, name: str) -> Standing:
    evidence = store.Evidence.of(root, name)
    path = evidence.receipt_path
    try:
        receipt = evidence.receipt()
        if receipt["workload"] != name:
            raise DamagedEvidence(f"is the receipt of {receipt['workload']}")
        path = evidence.trace_path
        evidence.check_trace(receipt)
    except DamagedEvidence as error:
        status = "damaged" if path.exists() else "missing"
        return Standing(name, status, (f"{store.FOLDER}/{path.name} {error}",))
    return Standing(name, "current", receipt=receipt)
