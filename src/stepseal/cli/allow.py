"""`stepseal allow`."""

from pathlib import Path

import click

from stepseal.audit.allowances import allow
from stepseal.audit.versions import Commit, WorkingTree
from stepseal.cli.audit import describe_loosening
from stepseal.cli.output import emit_json, json_option, say
from stepseal.cli.review import key_option
from stepseal.errors import UsageError
from stepseal.policy.load import load_project


@click.command()
@click.option("--against", "ref", required=True, metavar="GIT_REF", help="As given to audit.")
@click.option("--by", required=True, metavar="WHO", help="An owner, as in allowed_signers.")
@click.option("--words", required=True, metavar="TEXT", help="Why it is allowed.")
@key_option
@json_option
def command(ref: str, by: str, words: str, key: Path | None, as_json: bool) -> None:
    """Sign an owner's approval of the loosenings that `audit --against` lists."""
    if key is None:
        raise UsageError("a loosening is allowed only by a signature; give --key")
    project = load_project()
    path, allowed = allow(Commit(project.root, ref), WorkingTree(project), by, words, key)
    if as_json:
        emit_json({"file": path, "allows": [each._asdict() for each in allowed]})
        return
    for loosening in allowed:
        say(f"allowed {describe_loosening(loosening)}")
    say(f"next: commit {path} with the change", "bold")
