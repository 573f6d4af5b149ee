"""A model's import settings, read from its place in the game, whether or not it is there yet."""

import posixpath
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from stepseal.engines.godot.extracted import (
    clash,
    embedded_pictures,
    extracts,
    neighbours,
    same_picture,
)
from stepseal.engines.godot.game import Game, find_game, join
from stepseal.engines.godot.images import extracted_names
from stepseal.engines.godot.settings import ImportSettings, ModelFiles
from stepseal.engines.godot.sidecars import SCENE, read_sidecar
from stepseal.errors import StepsealError
from stepseal.gltf.limits import FILE_BYTES
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.layout import layout_of
from stepseal.sources.imported import common_folder, folder_above
from stepseal.storage.paths import folded, is_within

_SETTINGS: WeakKeyDictionary[Facts, tuple[str, ImportSettings]] = WeakKeyDictionary()
_GAMES: WeakKeyDictionary[Snapshot, dict[str, Game]] = WeakKeyDictionary()


def import_settings(facts: Facts) -> ImportSettings:
    """Of a model that has been built. Raises if one of Godot's files can't be read."""
    if facts not in _SETTINGS or _SETTINGS[facts][0] != facts.record.subject:
        _SETTINGS[facts] = facts.record.subject, _read(facts)
    return _SETTINGS[facts][1]


def settings_at(facts: Facts, folder: str) -> ImportSettings:
    """As if its record were in that folder."""
    record = facts.record
    model = str(record.model_file)
    files = ModelFiles(
        folder,
        [model, *sorted(record.extra_files - {model})],
        list(record.files),
        lambda name: facts.built.read(facts.path_of(name), FILE_BYTES),
        lambda: facts.document,
    )
    return ImportSettings(game_at(facts.snapshot, posixpath.dirname(join(folder, model))), files)


def source_settings_fault(facts: Facts) -> str | None:
    """For a source that the game can load too: how its import differs from both the default one
    and the one that was sealed."""
    recorded = facts.record.numbers("godot_import").get("settings")
    if recorded is None:
        return None
    files, sources = facts.snapshot.files, facts.record.sources
    folder = common_folder(sources)
    names = {path: path.removeprefix(join(folder, "")) for path in sources}
    source = ModelFiles(
        folder,
        [names[str(facts.model.source)]],
        list(names.values()),
        lambda name: files.read(join(folder, name), FILE_BYTES),
        lambda: facts.document,
    )
    try:
        game = game_at(facts.snapshot, posixpath.dirname(str(facts.model.source)))
        sealed = ImportSettings(game, source).sealed
    except StepsealError as error:
        return str(error)
    others = [label for label, value in sealed.items() if recorded.get(label) != value]
    return f"it is imported with a setting that isn't sealed ({others[0]})" if others else None


def game_at(snapshot: Snapshot, folder: str) -> Game:
    """The game that holds a folder. With no project.godot, res:// is the audited folder."""
    top = find_game(snapshot.files, folder)
    if top is None:
        top = snapshot.project.game if is_within(folder, snapshot.project.game) else ""
    games = _GAMES.setdefault(snapshot, {})
    if top not in games:
        games[top] = Game(snapshot.files, top)
    return games[top]


def pictures_of(facts: Facts, folder: str, name: str) -> dict[str, bytes]:
    """What Godot would extract from one of the record's models in `folder`, by path."""
    inner, path = posixpath.dirname(name), posixpath.normpath(join(folder, name))
    place = posixpath.dirname(path)
    has_any = extracted_names(facts.document, name)
    if not (has_any and extracts(read_sidecar(game_at(facts.snapshot, place), path, SCENE))):
        return {}

    def read(file: str) -> bytes:
        return facts.built.read(facts.path_of(posixpath.normpath(join(inner, file))), FILE_BYTES)

    pictures = embedded_pictures(read, posixpath.basename(name))
    return {join(place, file): data for file, data in pictures.items()}


def clashes_in_game(facts: Facts) -> Iterator[str]:
    """For an installed copy: each neighbour that has another picture for one of its files."""
    name = str(facts.record.model_file)
    path = posixpath.normpath(facts.path_of(name))
    folder, files = posixpath.dirname(path), list(extracted_names(facts.document, name).values())
    if not files:
        return
    own = {posixpath.normpath(facts.path_of(each)) for each in facts.record.files}
    for other, theirs in neighbours(game_at(facts.snapshot, folder), folder, files, own):
        ours = {folded(file): data for file, data in pictures_of(facts, facts.folder, name).items()}
        for file, data in theirs.items():
            if not same_picture(ours.get(folded(join(folder, file)), data), data):
                yield clash(join(folder, file), path, other)


def _read(facts: Facts) -> ImportSettings:
    if facts.is_copy and facts.built is facts.snapshot.files:
        return settings_at(facts, facts.folder)
    layout = layout_of(facts.snapshot)
    own = layout.own_folder(facts.model)
    if not facts.snapshot.tools and (likely := _likely_folder(facts, own)):
        settings = settings_at(facts, likely)
        if not (settings.sealed or settings.game.importer_defaults):
            return settings
    try:
        folder = layout.record_folder(facts)
    except StepsealError:
        folder = own  # the installer explains it
    return settings_at(facts, folder)


def _likely_folder(facts: Facts, own: str) -> str | None:
    """A pack member's place, if no other member references a file above the pack.

    Being sure takes reading every member. That is needless while the game shows no such layout,
    and there is no setting that another place would lose.
    """
    model = facts.model
    if model.pack_base in (None, own):
        return None
    root = folder_above(str(model.source), str(facts.record.model_file).count("/"))
    top = common_folder([join(str(model.pack_base), ""), join(root, "")])
    if facts.snapshot.files.names_in(own).keys() & top.split("/"):
        return None
    return posixpath.normpath(f"{own}/{root[len(top) :]}")
