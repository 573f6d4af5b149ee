"""`stepseal audit`."""

from collections import Counter, defaultdict

import click

from stepseal.cli.output import counted, emit_json, json_option, say
from stepseal.gate.facts import Look
from stepseal.install.audit import LEGACY, NO_RECORD, REFUSED, SEALED, Cause, Finding, audit
from stepseal.install.legacy import has_legacy_list
from stepseal.project.load import load_project
from stepseal.project.policy import Project
from stepseal.storage.text import one_line


@click.command()
@json_option
def command(as_json: bool) -> int:
    """Judge every model file in the game as sealed, legacy or refused. Changes nothing."""
    project = load_project()
    findings = audit(Look(project))
    if as_json:
        emit_json({"files": [finding.as_json() for finding in findings]})
    else:
        _print_findings(project, findings)
    return 1 if any(finding.status == REFUSED for finding in findings) else 0


def _print_findings(project: Project, findings: list[Finding]) -> None:
    by_cause: dict[Cause, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.cause:
            by_cause[finding.cause].append(finding)
    for cause, refused in by_cause.items():
        say(f"{cause.name} ({counted(len(refused), 'file')}): {cause.cure}", "bold")
        for finding in refused:
            say(one_line(f"REFUSED {finding.path}: {finding.reason}"), "red")
    counts = Counter(finding.status for finding in findings)
    tally = ", ".join(f"{counts[status]} {status}" for status in (SEALED, LEGACY, REFUSED))
    say(
        f"{counted(len(findings), 'model file')} in {project.install_to}: {tally}",
        "bold red" if by_cause else "bold green",
    )
    if NO_RECORD in by_cause and not counts[SEALED] and not has_legacy_list(project):
        say("next: `stepseal adopt` lists the models that were here before the gate")
