"""Says which file or setting differs from what step 15 recorded."""

from collections.abc import Iterator, Mapping

from stepseal.engines.godot.game import SIDECAR
from stepseal.engines.godot.settings import SEPARATOR, ImportSettings, label
from stepseal.engines.godot.sidecars import NAMING
from stepseal.pipeline.facts import Facts
from stepseal.pipeline.game.as_imported import names_under


def changes(recorded: Mapping[str, str], settings: ImportSettings) -> Iterator[str]:
    today = settings.sealed
    names = sorted(name for name in {*recorded, *today} if recorded.get(name) != today.get(name))
    # A setting first: the files that it brings in or leaves out follow from it.
    for name in sorted(names, key=lambda name: _split(name, settings) is None):
        yield _in_words(name, recorded.get(name), today.get(name), settings)


def watched_changes(
    recorded: Mapping[str, str], settings: ImportSettings, facts: Facts
) -> Iterator[str]:
    """A key that is new, or gone, may be the work of another version of the editor."""
    naming = label(NAMING, str(facts.record.model_file))
    for name, before in recorded.items():
        after = settings.watched.get(name, before)
        if after != before and not name.endswith(NAMING):
            yield _in_words(name, before, after, settings)
    before_and_after = recorded.get(naming), settings.watched.get(naming)
    if len(set(before_and_after)) > 1 and _renames_nodes(*before_and_after, settings, facts):
        yield _in_words(naming, *before_and_after, settings)


def _renames_nodes(
    before: str | None, after: str | None, settings: ImportSettings, facts: Facts
) -> bool:
    """With no sidecar, the version is the one that the game's editor will write."""
    from stepseal.engines.godot.tree import NEWEST_NAMING

    features = settings.game.settings.get("application", {}).get("config/features")
    editor = str(next(iter(getattr(features, "arguments", None) or ()), ""))
    older = {"4.0": 0, "4.1": 0, "4.2": 1, "4.3": 1, "4.4": 1}.get(editor, NEWEST_NAMING)
    old, new = ({older, NEWEST_NAMING} if v is None else {int(float(v))} for v in (before, after))
    if old & new:
        return False
    first, second = (
        names_under(facts.document, {NAMING: min(v)}, settings.path) for v in (old, new)
    )
    return first != second


def _split(name: str, settings: ImportSettings) -> tuple[str, str] | None:
    """A setting's key and its file's path; None for the label of a file."""
    file, _, key = name.partition(SEPARATOR)
    if not key:
        return None
    return key, settings.path_of(file)


def _in_words(name: str, before: str | None, after: str | None, settings: ImportSettings) -> str:
    if split := _split(name, settings):
        key, path = split
        old, new = ("the default" if value is None else value[:80] for value in (before, after))
        where = settings.sidecars[path][0].origin if path in settings.sidecars else None
        if where and not settings.game.has(path + SIDECAR):
            where += f", which applies while there is no {path}{SIDECAR}"
        return f"{key} changed from {old} to {new} in {where or f'{path}{SIDECAR}, which is gone'}"
    path = settings.path_of(name)
    if path in settings.overrides:
        how = "has changed" if before else "is not the picture in the model"
        return f"{path} {how}, and Godot draws it (delete it to have the model's own extracted)"
    if path in settings.swapped_meshes:
        return f"{path} is not a mesh of the model: it has {after}"
    if before and after:
        return f"{path}, which its import uses, has changed"
    return f"its import {'now uses' if after else 'no longer uses'} {path}"
