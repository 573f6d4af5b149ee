"""`stepseal audit`."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stepseal.audit.coverage import Baked, coverage, coverage_notes
from stepseal.audit.game import LEGACY, NO_RECORD, REFUSED, SEALED, Cause, Finding, audit
from stepseal.cli.gate import note_unsealed_settings
from stepseal.cli.output import emit_json, json_option, say
from stepseal.errors import UsageError
from stepseal.gate.verdict import command as command_line
from stepseal.pipeline.facts import Snapshot
from stepseal.pipeline.game.legacy import has_legacy_list
from stepseal.policy.load import load_project
from stepseal.policy.looser import Loosening
from stepseal.policy.project import Project
from stepseal.storage.text import one_line
from stepseal.wording import counted

if TYPE_CHECKING:
    from stepseal.audit.allowances import Judged
    from stepseal.receipts.changes import Change


@click.command()
@click.option(
    "--against", "ref", metavar="GIT_REF", help="Also fail on every loosening since that commit."
)
@click.option(
    "--pack",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Judge an export instead: a .pck, a .zip or a game with its pack inside.",
)
@json_option
def command(ref: str | None, pack: Path | None, as_json: bool) -> int:
    """Judge every model file in the game as sealed, legacy or refused. Changes nothing."""
    if pack and ref:
        raise UsageError("give --pack or --against, not both; run the audit once for each")
    project = load_project()
    if pack:
        return _audit_pack(project, pack, as_json)
    snapshot = Snapshot(project)
    judged, classes = ([], {}) if ref is None else _since(snapshot, ref)
    findings = audit(snapshot)
    baked, unused = coverage(snapshot, findings)
    findings += (each.finding for each in baked if each.is_refused(project))
    changed = {} if ref is None else _changed_results(project, ref)
    if as_json:
        since: dict[str, Any] = {
            "loosenings": [each.as_json() for each in judged],
            "new_classes": list(classes),
        }
        since["changed_results"] = [
            {"workload": name, **each._asdict()} for name in changed for each in changed[name]
        ]
        emit_json(_as_json(findings, baked) | {"unused": unused} | (since if ref else {}))
    else:
        _print_notes(coverage_notes(project, baked, unused))
        _print_findings(findings, "the game" if project.game == "." else project.game)
        _suggest_adoption(project, findings)
        if ref:
            _print_changes(ref, changed)
            _print_loosenings(ref, judged, classes)
    refused = any(finding.status == REFUSED for finding in findings)
    return 1 if refused or not all(each.allowed_by for each in judged) else 0


def _audit_pack(project: Project, pack: Path, as_json: bool) -> int:
    from stepseal import process
    from stepseal.release.foreign import audit_pack

    process.end_all_on_signals()
    findings, baked, notes, record = audit_pack(project, pack)
    if as_json:
        emit_json(_as_json(findings, baked) | {"record": record, "notes": notes})
    else:
        _print_notes([*notes, *coverage_notes(project, baked, [])])
        say(f"judged by its digest, which {record} names" if record else "judged by its content")
        _print_findings(findings, one_line(str(pack)))
    return 1 if any(finding.status == REFUSED for finding in findings) else 0


def _as_json(findings: list[Finding], baked: list[Baked]) -> dict[str, Any]:
    return {
        "files": [each.as_json() for each in findings],
        "baked_meshes": [each.as_json() for each in baked if not each.fault],
    }


def _print_notes(notes: list[str]) -> None:
    for each in notes:
        say(one_line(f"note: {each}"), "yellow")


def describe_loosening(loosening: Loosening) -> str:
    where, before, after = loosening
    if after is None:
        return one_line(f"{where}: removed (it was {_shown(before)})")
    if before is None:
        return one_line(f"{where}: added as {_shown(after)}")
    return one_line(f"{where}: {_shown(before)} -> {_shown(after)}")


def _shown(value: Any) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text[:12] if re.fullmatch("[0-9a-f]{64}", text) else text


def _since(snapshot: Snapshot, ref: str) -> tuple[list["Judged"], dict[str, Any]]:
    """From here on, `snapshot` takes its signers from the ref."""
    from stepseal.audit.allowances import judge_loosenings
    from stepseal.audit.loosenings import signers_at
    from stepseal.audit.model_changes import new_classes
    from stepseal.audit.versions import Commit, WorkingTree

    then, now = Commit(snapshot.project.root, ref), WorkingTree(snapshot.project)
    snapshot.signers = signers_at(then)
    return judge_loosenings(then, now), new_classes(then, now)


def _changed_results(project: Project, ref: str) -> dict[str, list["Change"]]:
    from stepseal.audit.versions import Commit
    from stepseal.receipts.history import all_changes_since

    return all_changes_since(project, Commit(project.root, ref).id)


def _print_changes(ref: str, changed: dict[str, list["Change"]]) -> None:
    """For the reviewer to judge: a new result may be just what the change is for."""
    from stepseal.receipts.changes import change_lines

    for name, changes in changed.items():
        say(one_line(f"note: the results of {name} have changed since {ref}"), "yellow")
        for line in change_lines(changes):
            say(f"  {line}")


def _print_loosenings(ref: str, judged: list["Judged"], classes: dict[str, Any]) -> None:
    for name, rules in classes.items():
        say(one_line(f"note: the class {name} is new: {_shown(rules)}"), "yellow")
    for loosening, owner in judged:
        verdict = f"allowed by {owner}:" if owner else "LOOSENED"
        say(f"{verdict} {describe_loosening(loosening)}", None if owner else "red")
    waiting = sum(not owner for _, owner in judged)
    tally = f"{counted(len(judged), 'loosening')} since {ref}, {waiting} not allowed"
    say(tally, "bold red" if waiting else "bold green")
    if waiting:
        allow = command_line("allow --against {} --by WHO --words TEXT --key KEY", ref)
        say(f"next: undo {'it' if waiting == 1 else 'them'}, or have an owner run `{allow}`")


def _print_findings(findings: list[Finding], where: str) -> None:
    by_cause: dict[Cause, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.cause:
            by_cause[finding.cause].append(finding)
    for cause, refused in by_cause.items():
        say(f"{cause.name} ({counted(len(refused), 'file')}): {cause.fix}", "bold")
        for finding in refused:
            say(one_line(f"REFUSED {finding.path}: {finding.reason}"), "red")
    note_unsealed_settings(len({each.model for each in findings if each.lacks_settings}))
    counts = Counter(finding.status for finding in findings)
    tally = ", ".join(f"{counts[status]} {status}" for status in (SEALED, LEGACY, REFUSED))
    say(
        f"{counted(len(findings), 'model file')} in {where}: {tally}",
        "bold red" if by_cause else "bold green",
    )


def _suggest_adoption(project: Project, findings: list[Finding]) -> None:
    has_unknown = any(finding.cause == NO_RECORD for finding in findings)
    if has_unknown and all(f.status != SEALED for f in findings) and not has_legacy_list(project):
        say("next: `stepseal adopt` lists the models that were here before the gate")
