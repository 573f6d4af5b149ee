"""Lists every loosening between a commit and today."""

import ast
import fnmatch
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from stepseal.audit.rejections import lost_rejections
from stepseal.audit.versions import Commit, Listed, WorkingTree, matched_models
from stepseal.gate.reviewers import signers_text
from stepseal.install.installed import GAME_FILE
from stepseal.install.legacy import parse_legacy
from stepseal.policy.looser import Loosening, is_looser, loosenings_in, path_of, rules_of
from stepseal.policy.sections.classes import GENERATED, IMPORTED, ClassEntry, Clips
from stepseal.policy.sections.pipeline import Pipeline
from stepseal.policy.sections.tiers import TIERS, CheckEntry
from stepseal.storage.digests import digest_json, digest_text
from stepseal.storage.paths import LEGACY_FILE
from stepseal.storage.patterns import matching_files

_CHECK, _CLIPS = rules_of(CheckEntry), rules_of(Clips)
_SIGNER = re.compile(r'("[^"]*"|\S+)\s+(?:(.*?)\s+)??((?:ssh|ecdsa|sk)-\S+)\s+(\S+).*')


def loosenings(then: Commit, now: WorkingTree) -> list[Loosening]:
    found = list(loosenings_in("", then.settings, now.settings, rules_of(Pipeline)))
    # What takes more than a key's two values to judge.
    of_models = _classes, _models, _excludes, _own_checks, _legacy, lost_rejections
    for compare in (*of_models, _checks, _tasks, _default_guard, _signers):
        found += compare(then, now)
    return list({repr(each): each for each in found}.values())


def new_classes(then: Commit, now: WorkingTree) -> dict[str, Any]:
    """They loosen nothing that was there, but a reviewer should see them."""
    known = then.settings.get("classes", {})
    return {name: new for name, new in now.settings.get("classes", {}).items() if name not in known}


def signers_at(state: Commit | WorkingTree) -> str:
    path = state.reviews.signers_path
    return signers_text(state.read(path) or b"", path)


def _classes(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    for name, before in then.settings.get("classes", {}).items():
        if after := now.settings.get("classes", {}).get(name):
            members = (model.entry for model in now.models.values())
            has_spec = {"spec" in entry for entry in members if entry["class"] == name}
            # Some defaults differ for generated models. An empty class may get either kind.
            for generated in has_spec or (False, True):
                rules = rules_of(ClassEntry, GENERATED if generated else IMPORTED)
                yield from loosenings_in(f"classes.{name}", before, after, rules)


def _models(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    for name, old, new in matched_models(then, now):
        where, before, after = f"models.{name}", old.entry["class"], new.entry["class"]
        if before != after:
            # A new class comes with its rules, so that allowing the move allows no looser ones.
            rules = new_classes(then, now).get(after)
            yield Loosening(f"{where}.class", before, {after: rules} if rules else after)
        yield from _model(where, old, new)
        if old.entry.get("clips") or new.entry.get("clips"):
            yield from loosenings_in(f"{where}.clips", _clips(then, old), _clips(now, new), _CLIPS)


def _model(where: str, old: Listed, new: Listed) -> Iterator[Loosening]:
    before, after = old.entry, new.entry
    if "spec" in before and "spec" not in after:
        yield Loosening(where, {"spec": old.origin}, {"source": new.origin})
    if "nothing" in after["replaces"] and "nothing" not in before["replaces"]:
        yield Loosening(f"{where}.replaces", before["replaces"], after["replaces"])


def _clips(state: Commit | WorkingTree, model: Listed) -> dict[str, Any]:
    of_class = state.settings.get("classes", {}).get(model.entry["class"], {}).get("clips", {})
    return dict(of_class | model.entry.get("clips", {}))


def _excludes(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """A model that an exclude drops is no longer built or gated."""
    dropped = {old.origin for old in then.models.values()}
    dropped -= {new.origin for new in now.models.values()}
    for pack in now.settings.get("packs", []) if dropped else ():
        for pattern in pack.get("exclude", []):
            for path in sorted(dropped.intersection(matching_files(now.root, path_of(pattern)))):
                yield Loosening(f"packs: {path}", "listed", "excluded")


def _checks(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """A check may be renamed, or move to a tier that runs more often."""
    old, new = (
        {
            (rank, name): check
            for rank, tier in enumerate(TIERS)
            for name, check in state.settings.get("tiers", {}).get(tier, {}).items()
        }
        for state in (then, now)
    )
    # Each check that wasn't there can stand in for one that has gone, and for no more.
    unclaimed = [key for key in new if key not in old]
    for (rank, name), before in old.items():
        if before.get("example"):
            continue
        where, after = f"tiers.{TIERS[rank]}.{name}", new.get((rank, name))
        if after is None:
            successors = [
                key
                for key in sorted(unclaimed, key=lambda key: key[1] != name)
                if key[1] == name or (key[0] <= rank and not is_looser(before, new[key], _CHECK))
            ]
            if successors:
                unclaimed.remove(successor := successors[0])
                after = new[successor]
                if successor[0] > rank:
                    yield Loosening(f"{where}.tier", TIERS[rank], TIERS[successor[0]])
        yield from loosenings_in(where, before, after, _CHECK)


def _default_guard(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """A first list takes the place of the default, which guards a Godot game's saves."""
    folders = now.settings.get("guard")
    if folders is None or "guard" in then.settings:
        return
    names_godot = any(posixpath.basename(path_of(each)).lower() == "godot" for each in folders)
    has_game = any(posixpath.basename(path) == GAME_FILE for path in then.paths)
    if not folders or (has_game and not names_godot):
        yield Loosening("guard", "Godot's user folders, by default", folders)


def _own_checks(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """A class's own check is policy written in Python, so any edit of it may be a loosening."""
    classes = then.settings.get("classes", {}).values()
    paths = {path_of(check["file"]) for entry in classes for check in entry.get("checks", [])}
    for path in sorted(paths):
        if (before := then.read(path)) is not None:
            after = now.read(path)
            if after is None or _code(before) != _code(after):
                yield Loosening(path, digest_text(before), after and digest_text(after))


def _tasks(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """The task_* functions that name a tier. They are compared as text, and never run."""
    paths = sorted(fnmatch.filter(then.paths, "tasks/*.py"))
    today = {path: _tier_tasks(now.read(path)) for path in matching_files(now.root, "tasks/*.py")}
    kept = {code for tasks in today.values() for code, _ in tasks.values()}
    for path in (path for path in paths if path.count("/") == 1):
        for name, (code, digest) in _tier_tasks(then.read(path)).items():
            if code not in kept:
                edited = today.get(path, {}).get(name)
                yield Loosening(f"{path}: {name}", digest, edited and edited[1])


def _tier_tasks(source: bytes | None) -> dict[str, tuple[str, str]]:
    """By name: the function without its comments and layout, and the digest of its text."""
    tree = _parsed(source or b"")
    lines = (source or b"").splitlines()
    functions = (node for node in (tree.body if tree else ()) if isinstance(node, ast.FunctionDef))
    return {
        node.name: (code, digest_text(b"\n".join(lines[node.lineno - 1 : node.end_lineno])))
        for node in functions
        if node.name.startswith("task_") and "tier" in (code := ast.dump(node))
    }


def _code(source: bytes) -> str | bytes:
    tree = _parsed(source)
    return ast.dump(tree) if tree else source


def _parsed(source: bytes) -> ast.Module | None:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None


def _legacy(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    old, new = (
        {} if data is None else parse_legacy(data, name)
        for data, name in (
            (then.read(LEGACY_FILE), f"{then.ref}:{LEGACY_FILE}"),
            (now.read(LEGACY_FILE), LEGACY_FILE),
        )
    )
    for path, listed in new.items():
        if path not in old or old[path].files != listed.files:
            before = digest_json(old[path].files) if path in old else None
            yield Loosening(f"legacy: {path}", before, digest_json(listed.files))


def _signers(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    known = set(_grants(signers_at(then)))
    for who, options, key in dict.fromkeys(_grants(signers_at(now))):
        # Options only restrict a key, except the one that makes it sign for other keys.
        restricted = (who, "", key) in known and "cert-authority" not in options.lower()
        if (who, options, key) not in known and not restricted:
            yield Loosening(f"signer: {who}", None, f"{options} {key}".strip())


def _grants(signers: str) -> Iterator[tuple[str, str, str]]:
    """Each name with its options and key. A line that isn't understood is taken whole."""
    for line in map(str.strip, signers.split("\n")):
        if line and not line.startswith("#"):
            parts = _SIGNER.fullmatch(line)
            if parts is None:
                yield line, "", ""
                continue
            names = parts[1].strip('"')
            # With a negated name in the list, dropping one name would admit more.
            for who in [names] if "!" in names else names.split(","):
                yield who, parts[2] or "", f"{parts[3]} {parts[4]}"
