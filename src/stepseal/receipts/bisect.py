"""`reproduce --current`: today's inputs against a receipt's results, as `git bisect run` asks.

Only results are judged. A run that fails gives none, so it says nothing either way.
"""

from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.receipts import plan, workspace
from stepseal.receipts.campaign import Campaign, Options
from stepseal.receipts.changes import Side, changed_results, side_with_trace
from stepseal.receipts.inputs import WrittenFiles
from stepseal.receipts.qualify import present_inputs
from stepseal.receipts.receipt import ArmResults, CaseResults, DamagedEvidence, Receipt, Results
from stepseal.receipts.reproduce import DIVERGED, NOT_COMPARABLE, REPRODUCED, Reproduction
from stepseal.receipts.store import Evidence
from stepseal.receipts.trace import read_trace
from stepseal.wording import shortened

EXIT_CODES = {REPRODUCED: 0, DIVERGED: 1, NOT_COMPARABLE: 125}  # git skips a commit on 125


def reproduce_current(project: Project, evidence: Evidence, options: Options) -> Reproduction:
    try:
        receipt = evidence.receipt()
    except DamagedEvidence as error:
        return Reproduction(evidence.name, NOT_COMPARABLE, [f"{evidence.receipt_path} {error}"])
    name = receipt.workload
    try:
        workload = plan.workload_named(project, name)
        with workspace.opened(project.root, name) as space:
            inputs = present_inputs(project, workload)
            campaign = Campaign(project, workload, space, inputs, options)
            with campaign.watched(WrittenFiles(project.root, workload).possible):
                campaign.get_ready()
                today = Side(_run_recorded(campaign, receipt), campaign.objects.get)
    except StepsealError as error:
        problems, logs = getattr(error, "problems", [str(error)]), getattr(error, "kept_in", None)
        return Reproduction(name, NOT_COMPARABLE, problems, kept_in=logs)
    recorded = side_with_trace(receipt.results, lambda: read_trace(evidence, receipt))
    if not recorded.results.by_label():
        return Reproduction(name, NOT_COMPARABLE, ["the receipt has no results to compare with"])
    changes = changed_results(recorded, today)
    return Reproduction(name, DIVERGED if changes else REPRODUCED, shortened(map(str, changes), 40))


def _run_recorded(campaign: Campaign, receipt: Receipt) -> Results:
    """The receipt's cases under every setting, and each arm once. Nothing is timed."""
    workload, cases, arms = campaign.workload, [], []
    for entry in receipt.results.cases:
        for setting in workload.settings:
            label = plan.case_label(entry.case | setting)
            passed = campaign.perform(campaign.plan(label, entry.case | setting))
            if passed.digest != entry.digest:
                break
        cases.append(CaseResults(entry.case, *campaign.record(passed.results)))
    claims = {claim.name: claim for claim in workload.claims}
    defaults = workload.first_run[0] if workload.cases else {}
    for old in receipt.results.arms:
        label = f"{plan.claim_label(old.claim, old.size)}, {old.arm}"
        if not (arm := claims[old.claim].arms.get(old.arm) if old.claim in claims else None):
            raise StepsealError(f"{label}: the workload does not declare it today")
        passed = campaign.perform(campaign.plan(label, defaults | old.size | arm.env, argv=arm.run))
        arms.append(ArmResults(old.claim, old.size, old.arm, *campaign.record(passed.results)))
    return Results(cases, arms, [])
