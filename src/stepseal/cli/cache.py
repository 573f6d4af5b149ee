"""`stepseal cache trim` and `stepseal cache push`."""

import re

import click

from stepseal.cli.output import emit_json, json_option, models_argument, note, say
from stepseal.errors import StepsealError, UsageError
from stepseal.policy.load import load_project, select_models
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.wording import counted

_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) ?([kmgt]?)b?", re.IGNORECASE)


@click.group("cache")
def command() -> None:
    """Trim this checkout's cache, or fill the shared one."""


@command.command()
@click.option("--to", "size", metavar="SIZE", help="Keep at most this much, such as 500MB or 0.")
@json_option
def trim(size: str | None, as_json: bool) -> int:
    """Remove the cached files that no record names. It waits for any build."""
    from stepseal.build.cache import trimming

    done = trimming.trim(load_project(), None if size is None else _bytes_in(size))
    if as_json:
        emit_json(done._asdict())
    else:
        freed, kept = done.removed_bytes / 1e6, done.kept_bytes / 1e6
        say(f"removed {counted(done.removed_files, 'file')} ({freed:,.1f} MB); kept {kept:,.1f} MB")
    return 0


@command.command()
@models_argument
@json_option
def push(names: tuple[str, ...], as_json: bool) -> int:
    """Add the files that are already built to the shared cache. `build` adds only new ones."""
    from stepseal.build.cache.shared import VARIABLE, shared_cache

    project = load_project()
    cache = shared_cache(project, note)
    if cache is None:
        raise UsageError(f"there is no shared cache; set `cache` in {PIPELINE_FILE}, or {VARIABLE}")
    sent = cache.publish(model.name for model in select_models(project, names))
    if not cache.layout.writable:
        raise StepsealError(
            f"the shared cache {cache.layout.name} is read-only or out of reach; fix that, "
            "then push again"
        )
    if as_json:
        disputes = sorted(cache.disputes.items())
        rows = [{"model": model, "step": step, "reason": why} for (model, step), why in disputes]
        emit_json({"sent": sent, "nondeterminism": rows})
    else:
        say(f"sent {counted(sent, 'file')} to {cache.layout.name}")
    return 1 if cache.disputes else 0


def _bytes_in(size: str) -> int:
    found = _SIZE.fullmatch(size)
    if found is None:
        raise UsageError(f"--to {size} is not a size; write it like 500MB or 2GB")
    return int(float(found[1]) * 1000 ** " kmgt".index(found[2].lower() or " "))
