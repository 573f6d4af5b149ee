"""stepseal verify"""

import contextlib

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.policy.load import load_project


@click.command("verify")
@click.argument("names", metavar="[WORKLOAD]...", nargs=-1)
@json_option
def command(names: tuple[str, ...], as_json: bool) -> int:
    """Check every receipt and trace against today's inputs. Runs nothing."""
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
