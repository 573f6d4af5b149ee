"""stepseal export"""

import os
from pathlib import Path

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.errors import UsageError
from stepseal.policy.load import load_project
from stepseal.policy.sections.tiers import TIERS
from stepseal.records.release import recorded_releases, release_name
from stepseal.storage.atomic import write_json
from stepseal.storage.paths import PIPELINE_FILE


@click.command("export")
@click.argument("names", metavar="[WORKLOAD|MODEL|TIER|PRESET]...", nargs=-1)
@click.option(
    "--to",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write to; .stepseal/export if unset.",
)
@json_option
def command(names: tuple[str, ...], folder: Path | None, as_json: bool) -> int:
    """Write receipts and records as in-toto Statements, if they verify today."""
    from stepseal.receipts.statements import export_receipt, export_record
    from stepseal.release.evidence import export_release
    from stepseal.tiers.statements import export_tier, recorded_tiers

    project = load_project()
    workloads = project.workloads
    wanted = {release_name(name, debug=False) for name in names}
    releases = [name for name in recorded_releases(project.root) if not names or name in wanted]
    others = [name for name in names if name not in workloads and name not in project.models]
    others = [name for name in others if release_name(name, debug=False) not in releases]
    if unknown := [name for name in others if name not in TIERS]:
        raise UsageError(f"{PIPELINE_FILE} has no workload or model called {unknown[0]}")
    tiers = [tier for tier in recorded_tiers(project) if not names or tier in names]
    exports = [export_receipt(project, name) for name in workloads if not names or name in names]
    exports += [
        export_record(project, name) for name in project.models if not names or name in names
    ]
    exports += [export_tier(project, tier) for tier in dict.fromkeys([*tiers, *others])]
    exports += [export_release(project, name) for name in releases]
    if not exports:
        raise UsageError("there are no workloads, models or tier records, so nothing to export")
    written, refused = [], []
    for export in exports:
        path = (folder or project.cache_dir / "export") / export.file_name
        if export.statement:
            write_json(path, export.statement)
            written.append(
                {"kind": export.kind, "name": export.name, "path": os.path.abspath(path)}
            )
        else:
            path.unlink(missing_ok=True)  # an earlier export of it no longer holds
            refused.append({"kind": export.kind, "name": export.name, "reasons": export.refusals})
    if as_json:
        emit_json({"statements": written, "refused": refused})
    else:
        for entry in written:
            say(f"wrote {entry['path']}", "green")
        for line in (line for export in exports for line in export.refusals):
            say(line, "red")
    return 1 if refused else 0
