"""`stepseal schemas`."""

from pathlib import Path

import click

from stepseal.cli.output import say
from stepseal.policy.schemas.published import published_schemas
from stepseal.storage.atomic import write_json


@click.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), default="schemas")
def command(folder: Path) -> None:
    """Write the JSON Schemas for editors into DIR, by default schemas."""
    for name, schema in published_schemas().items():
        write_json(folder / name, schema)
        say((folder / name).as_posix())
