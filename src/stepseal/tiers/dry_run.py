"""Which checks a run would start, and why. Starts none, and writes nothing."""

from graphlib import TopologicalSorter

from stepseal.policy.project import Project
from stepseal.tiers import plan
from stepseal.tiers.passes import Freshness


def would_run(
    project: Project, tier: str, only: str | None, always: str | None
) -> dict[str, str | None]:
    """Each check's reason; None for a fresh one. `always` is why no pass would be reused."""
    checks = plan.all_checks(project)
    chosen = plan.checks_of_tier(checks, tier)
    if only:
        chosen = plan.with_needs(checks, plan.find_check({c.name: c for c in chosen}, only))
    else:
        plan.require_checks(project, chosen, tier)
    freshness, reasons = Freshness(project, checks), dict[str, str | None]()
    for name in TopologicalSorter({check.name: check.needs for check in chosen}).static_order():
        first = (f"{n}, which it needs, runs first" for n in checks[name].needs if reasons[n])
        reasons[name] = freshness.why(checks[name], tier) or always or next(first, None)
    return {check.name: reasons[check.name] for check in chosen}
