"""Which of a commit's models each of today's is, whatever it has been renamed or moved to."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator

from stepseal.audit.states import Commit, Listed, Today
from stepseal.install.installed import GLTF_SUFFIXES
from stepseal.policy.looser import path_of

_Trait = tuple[str, str | None]


def ancestors(then: Commit, now: Today) -> Iterator[tuple[str, Listed, Listed]]:
    """Today's name, an earlier entry of that model, and today's entry."""
    for name in (name for name in now.models if name in then.models):
        yield name, then.models[name], now.models[name]
    arrived = {
        name: new
        for name, new in now.models.items()
        if name not in then.models or then.models[name].origin != new.origin
    }
    known = _by_trait(then, now) if arrived else {}
    for name, new in arrived.items():
        earlier = next((known[each] for each in _traits(now, new) if each in known), [])
        # Where several fit, one that was in this class already explains it.
        alike = [old for old in earlier if old.entry["class"] == new.entry["class"]]
        for old in alike[:1] or earlier:
            yield name, old, new


def _by_trait(then: Commit, now: Today) -> dict[_Trait, list[Listed]]:
    origins = {new.origin for new in now.models.values()}
    gone = {name: old for name, old in then.models.items() if old.origin not in origins}
    contents = then.content_ids([old.origin for old in gone.values()]) if gone else {}
    known = defaultdict(list)
    for name, old in then.models.items():
        traits = [("origin", old.origin), ("place", _place(old))]
        if name in gone:  # a model that is still there may share these with a new one
            traits += [("content", contents.get(old.origin)), ("name", name)]
            traits += [("file", posixpath.basename(old.origin))]
        for trait in traits:
            if trait[1]:
                known[trait].append(old)
    return dict(known)


def _traits(now: Today, model: Listed) -> Iterator[_Trait]:
    """The surest first."""
    yield "origin", model.origin
    yield "place", _place(model)
    yield from (("content", each) for each in now.content_ids(model.origin))
    yield "name", model.entry["replaces"].get("model")
    yield "file", posixpath.basename(model.origin)


def _place(model: Listed) -> str | None:
    """The path by which the game loads it, where its entry gives one."""
    place = path_of(model.entry.get("install_as", ""))
    return place if place.lower().endswith(GLTF_SUFFIXES) else None
