"""Which installs would have Godot extract two different pictures into one file."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from stepseal.engines.godot.extracted import clash, neighbours, same_picture
from stepseal.engines.godot.game import join
from stepseal.engines.godot.settings import IMAGES
from stepseal.install.clashes import Holding
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.imports import game_at, pictures_of
from stepseal.pipeline.game.installed import Installed
from stepseal.storage.files import FileFault
from stepseal.storage.paths import folded


class _Claim(NamedTuple):
    """A model's picture for one path in the game."""

    owner: str  # its file, or its name
    arriving: str | None  # its name, if it is being installed
    is_extracted: bool  # if not, the model references the file
    read: Callable[[], bytes]


def extraction_clashes(
    snapshot: Snapshot,
    arriving: Mapping[str, Installed],
    staying: Iterable[Holding],
    leaving: Container[str],
) -> dict[str, str]:
    """A reason for each arriving model that would wear another's texture, or lend it its own."""
    claims: dict[str, list[_Claim]] = defaultdict(list)
    paths: dict[str, str] = {}

    def claim(path: str, *details: object) -> None:
        paths.setdefault(folded(path), path)
        claims[folded(path)].append(_Claim._make(details))

    for name, new in arriving.items():
        facts = Facts(snapshot, snapshot.project.models[name])
        model = str(new.record.model_file)
        for file in new.record.files:
            if file.lower().endswith(IMAGES):
                read = partial(facts.built.read, facts.path_of(file))
                claim(join(new.folder, file), new.model_path, name, False, read)
            elif file == model or file in new.record.extra_files:
                for path in pictures_of(facts, new.folder, file):
                    read = partial(_picture, snapshot, name, new.folder, file, path)
                    claim(path, join(new.folder, file), name, True, read)
    replaced = {path for new in arriving.values() for path in new.files}
    by_folder = defaultdict(list)
    for path in paths.values():
        by_folder[posixpath.dirname(path)].append(posixpath.basename(path))
    for folder, names in by_folder.items():
        for other, pictures in neighbours(game_at(snapshot, folder), folder, names, replaced):
            for file, data in pictures.items() if other not in leaving else ():
                claim(join(folder, file), other, None, True, partial(bytes, data))
    for holding in staying:
        if folded(holding.path) in claims:
            claim(
                holding.path, holding.owner, None, False, partial(snapshot.files.read, holding.path)
            )
    return {name: reason for key in claims for name, reason in _judge(paths[key], claims[key])}


def _picture(snapshot: Snapshot, name: str, folder: str, file: str, path: str) -> bytes:
    """Read again when needed, since a large install's pictures wouldn't fit in memory."""
    return pictures_of(Facts(snapshot, snapshot.project.models[name]), folder, file)[path]


def _judge(path: str, claims: list[_Claim]) -> Iterable[tuple[str, str]]:
    first = next((claim for claim in claims if claim.is_extracted), None)
    if first is None or len(claims) == 1:
        return
    picture = first.read()
    for other in claims:
        try:
            differs = other is not first and not same_picture(picture, other.read())
        except FileFault:
            continue  # the audit refuses a model whose file is gone
        for name in filter(None, (first.arriving, other.arriving)) if differs else ():
            yield name, clash(path, first.owner, other.owner)
