"""`stepseal run TIER`."""

from pathlib import Path

import click

from stepseal import process
from stepseal.cli.output import cluster_option, emit_json, jobs_option, json_option, say
from stepseal.policy.load import load_project
from stepseal.tiers.check import TIERS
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
@jobs_option
@cluster_option
@json_option
def command(
    tier: str,
    only: str | None,
    junit: Path | None,
    check_inputs: bool,
    jobs: int | None,
    cluster: str | None,
    as_json: bool,
) -> int:
    """Run a tier's checks, and those of the tiers below it."""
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
