"""`stepseal run TIER`."""

from pathlib import Path

import click

from stepseal import process
from stepseal.cli.output import cluster_option, emit_json, jobs_option, json_option, say
from stepseal.policy.load import load_project
from stepseal.policy.sections.tiers import TIERS
from stepseal.storage.text import one_line
from stepseal.tiers.evidence import RECORD_HELP, RECORD_REUSES_NOTHING
from stepseal.tiers.results import CheckResult
from stepseal.tiers.summary import progress_line, summary_lines, write_junit


@click.command("run")
@click.argument("tier", type=click.Choice(TIERS))
@click.option("--only", metavar="CHECK", help="Run one check, and what it needs.")
@click.option(
    "--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML here."
)
@click.option(
    "--check-inputs", is_flag=True, help="Run each check again, with only its declared files."
)
@click.option("--record", is_flag=True, help=RECORD_HELP)
@click.option(
    "--key", type=click.Path(path_type=Path), help="Sign the record; $STEPSEAL_KEY by default."
)
@click.option("--by", metavar="WHO", help="Who signs; the key's name in allowed_signers if unset.")
@click.option("-n", "--dry-run", is_flag=True, help="Say which checks would run, and why.")
@jobs_option
@cluster_option
@json_option
def command(
    tier: str,
    only: str | None,
    junit: Path | None,
    check_inputs: bool,
    record: bool,
    key: Path | None,
    by: str | None,
    dry_run: bool,
    jobs: int | None,
    cluster: str | None,
    as_json: bool,
) -> int:
    """Run a tier's checks, and those of the tiers below it."""
    if dry_run:
        return _dry_run(tier, only, RECORD_REUSES_NOTHING if record else None, as_json)
    from stepseal.graph.tiers import run_tier

    def show(check: CheckResult) -> None:
        if not as_json:
            say(*progress_line(check))

    process.end_all_on_signals()
    result = run_tier(
        load_project(),
        tier,
        jobs,
        only=only,
        check_inputs=check_inputs,
        record=record,
        key=key,
        by=by,
        on_result=show,
        cluster=cluster,
    )
    if not as_json:
        for line in summary_lines(result):
            say(*line)
    if junit:
        write_junit(junit, result)
    if as_json:
        emit_json(result.as_json())
    return 0 if result.passed else 1


def _dry_run(tier: str, only: str | None, always: str | None, as_json: bool) -> int:
    from stepseal.tiers.dry_run import would_run

    reasons = would_run(load_project(), tier, only, always)
    if as_json:
        checks = [{"name": name, "runs": bool(why), "why": why} for name, why in reasons.items()]
        emit_json({"tier": tier, "checks": checks})
        return 0
    for name, why in reasons.items():
        line = f"would run {name}: {why}" if why else f"fresh     {name}"
        say(one_line(line), None if why else "dim")
    say(f"{sum(map(bool, reasons.values()))} of {len(reasons)} would run; nothing was run", "bold")
    return 0
