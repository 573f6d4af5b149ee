"""`stepseal report`."""

from pathlib import Path

import click

from stepseal.cli.output import emit_json, json_option, models_argument, note, say
from stepseal.errors import UsageError
from stepseal.pipeline import LEVELS
from stepseal.policy.load import load_project, select_models
from stepseal.storage.atomic import write_bytes


@click.command("report")
@models_argument
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Where to write it; .stepseal/report.html if unset.",
)
@click.option("--level", type=click.Choice(list(LEVELS)), default="install", help="As for `gate`.")
@click.option("--markdown", is_flag=True, help="Also print a short summary in Markdown.")
@click.option(
    "--against",
    metavar="GIT_REF",
    help="List the results that changed since this commit; since the last receipt if unset.",
)
@json_option
def command(
    names: tuple[str, ...],
    output: Path | None,
    level: str,
    markdown: bool,
    against: str | None,
    as_json: bool,
) -> None:
    """Write one HTML file with the models, the tiers' results and the receipts."""
    from stepseal.report.findings import gather
    from stepseal.report.markdown import markdown_summary
    from stepseal.report.page import html_page
    from stepseal.report.thumbnails import thumbnails

    project = load_project()
    path = output or project.cache_dir / "report.html"
    if path.exists() and path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{path} is there already and is not an .html file; give another name")
    findings = gather(
        project, select_models(project, names) if names or project.models else [], level, against
    )
    write_bytes(path, html_page(findings, thumbnails([each.facts for each in findings.models])))
    if as_json:
        emit_json({"path": str(path.absolute()), "markdown": markdown_summary(findings)})
    elif markdown:
        print(markdown_summary(findings), end="")
        note(f"wrote {path}")
    else:
        say(f"wrote {path}")
