"""`stepseal init`."""

from collections.abc import Iterator
from pathlib import Path

import click

from stepseal.cli.output import emit_json, json_option, say
from stepseal.pipeline.game.installed import GAME_FILE
from stepseal.starter.scaffold import Started, start_project
from stepseal.storage.paths import PIPELINE_FILE, is_within
from stepseal.storage.text import one_line
from stepseal.wording import counted

_MOST_PATHS = 5


@click.command()
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
@json_option
def command(folder: Path, as_json: bool) -> None:
    """Write a working project, fitted to the game that is there. Overwrites nothing."""
    started = start_project(folder)
    files = {"written": started.written, "appended": started.appended, "kept": started.kept}
    if as_json:
        emit_json(files | {"install_to": started.install_to, "notes": list(_findings(started))})
        return
    for verb, paths in zip(("wrote", "added to", "kept"), files.values(), strict=True):
        if paths:
            say(f"{verb} {', '.join(paths)}")
    if "dodo.py" in started.kept and started.install_to:
        say("for doit, add to dodo.py: from stepseal.dodo import DOIT_CONFIG, task_stepseal")
    for line in _findings(started):
        say(one_line(line))
    there = "" if folder.resolve() == Path.cwd().resolve() else f"in {folder}, "
    say(f"next: {there}{_next(started)}", "bold")


def _findings(started: Started) -> Iterator[str]:
    found = started.found
    if found.games:
        yield f"found {Path(found.games[0], GAME_FILE).as_posix()}"
        if started.engine:
            yield "found Godot {1} as `{0}`; step 15 will import with it".format(*started.engine)
        else:
            yield f"found no Godot for it, so the engine is builtin; name yours in {PIPELINE_FILE}"
    if found.models:
        yield f"found {counted(len(found.models), 'model file')}, and suggest these classes:"
        for name, _, target, cap, counts in started.budgets:
            basis = counted(len(counts), "model") if counts else "a usual budget"
            yield f"  {name}: {basis}, target {target}, cap {cap} triangles"
    if found.unreadable:
        yield f"{len(found.unreadable)} can't be read (`stepseal inspect FILE` says more):"
        yield from (f"  {p}: {why}" for p, why in list(found.unreadable.items())[:_MOST_PATHS])
    if started.checks:
        how = "`stepseal run fast` runs" if started.engine else "with a Godot, uncomment"
        yield f"{how} these checks: {', '.join(started.checks.values())}"
    if started.install_to:
        yield f"models install into {started.install_to}"
    if started.game_dir:
        yield "the audit judges the whole game, addons/ too"


def _next(started: Started) -> str:
    if started.install_to is None:
        return "run `stepseal status`"
    if started.example:
        return f"run `stepseal build` on the example, or list your own models in {PIPELINE_FILE}"
    add = "`stepseal add PATH --author WHO --licence L`"
    in_place = (path for path in started.found.models if is_within(path, started.install_to))
    if started.found.in_game or any(in_place):
        return f"run `stepseal adopt` to let today's models stay, then {add} to seal some"
    return f"run {add} on a model or a folder, then `stepseal build`"
