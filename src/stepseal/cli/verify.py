"""stepseal verify"""

import contextlib

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.errors import UsageError
from stepseal.policy.load import load_project
from stepseal.policy.sections.tiers import TIERS
from stepseal.storage.text import one_line
from stepseal.wording import counted, shortened

_MOST_LISTED = 100


@click.command("verify")
@click.argument("names", metavar="[WORKLOAD]...", nargs=-1)
@click.option(
    "--tier", type=click.Choice(TIERS), help="Ask if this tier passed on exactly today's files."
)
@click.option("--signed", is_flag=True, help="With --tier: refuse a record with no signature.")
@json_option
def command(names: tuple[str, ...], tier: str | None, signed: bool, as_json: bool) -> int:
    """Check every receipt and trace, or a tier's record, against today's files. Runs nothing."""
    if tier and names:
        raise UsageError("give --tier or workloads, not both; a tier verifies every receipt")
    if signed and not tier:
        raise UsageError("--signed is for a tier's record; give --tier too")
    return _verify_tier(tier, signed, as_json) if tier else _verify_receipts(names, as_json)


def _verify_tier(tier: str, signed: bool, as_json: bool) -> int:
    from stepseal.tiers.standing import MOST_NAMED, verify_tier

    found = verify_tier(load_project(), tier, signed=signed)
    if as_json:
        emit_json({"passed": found.passed, "problem": found.problem, **found.as_json()})
    elif found.passed and found.record:
        signature = f"signed by {found.record.by}" if found.record.by else "unsigned"
        files = counted(len(found.record.files), "file")
        say(f"PASSED {tier}: on exactly these {files}, by {found.path} ({signature})", "green")
    else:
        say(one_line(str(found.problem)), "red")
        if len(found.differences) > MOST_NAMED:
            lines = (f"{path} {how}" for path, how in found.differences.items())
            for line in shortened(lines, _MOST_LISTED)[MOST_NAMED:]:
                say(f"  {one_line(line)}")
    return 0 if found.passed else 1


def _verify_receipts(names: tuple[str, ...], as_json: bool) -> int:
    from stepseal.receipts import store, verify

    project = load_project()
    with contextlib.suppress(OSError):  # a read-only checkout is judged just as well
        store.recover(project.root)
    found = [verify.receipt_status(project, name) for name in names]
    found = found or verify.receipt_statuses(project)
    passed = not any(each.problem for each in found)
    if as_json:
        entries = [
            {"workload": each.workload, "status": each.status, "problem": each.problem}
            for each in found
        ]
        emit_json({"passed": passed, "workloads": entries})
    else:
        for each in found:
            say(each.problem or f"CURRENT {each.workload}", "red" if each.problem else "green")
        if not found:
            say("There are no workloads and no receipts.")
    return 0 if passed else 1
