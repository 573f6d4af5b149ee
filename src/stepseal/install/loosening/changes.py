"""Lists every loosening between a commit and today."""

import ast
import fnmatch
import re
from collections.abc import Iterator
from typing import Any

from stepseal.gate.reviewers import review_rules, signers_text
from stepseal.install.legacy import parse_legacy
from stepseal.install.loosening.rules import Loosening, loosenings_in
from stepseal.install.loosening.states import Commit, Listed, Today, path_of
from stepseal.install.loosening.table import CHECK, CLIPS, SETTINGS, class_rules
from stepseal.project.patterns import matching_files
from stepseal.project.policy import LEGACY_FILE
from stepseal.storage.digests import digest_json, digest_text

_TIERS = ("fast", "medium", "full")
_SIGNER = re.compile(r'("[^"]*"|\S+)\s+(?:(.*?)\s+)??((?:ssh|ecdsa|sk)-\S+)\s+(\S+).*')


def loosenings(then: Commit, now: Today) -> list[Loosening]:
    found = list(loosenings_in("", then.settings, now.settings, SETTINGS))
    for compare in (_classes, _models, _excludes, _checks, _own_checks, _tasks, _legacy, _signers):
        found += compare(then, now)
    return list({repr(each): each for each in found}.values())


def new_classes(then: Commit, now: Today) -> dict[str, Any]:
    """They loosen nothing that was there, but a reviewer should see them."""
    known = then.settings.get("classes", {})
    return {name: new for name, new in now.settings.get("classes", {}).items() if name not in known}


def signers_at(state: Commit | Today) -> str:
    path = review_rules(state.settings).allowed_signers
    return signers_text(state.read(path) or b"", path)


def _classes(then: Commit, now: Today) -> Iterator[Loosening]:
    for name, before in then.settings.get("classes", {}).items():
        if after := now.settings.get("classes", {}).get(name):
            members = (model.entry for model in now.models.values())
            made = {"spec" in entry for entry in members if entry["class"] == name} or {True, False}
            rules = class_rules(generated=True in made, imported=False in made)
            yield from loosenings_in(f"classes.{name}", before, after, rules)


def _models(then: Commit, now: Today) -> Iterator[Loosening]:
    """A model is followed both by name and by source, so no rename, move or swap hides it."""
    by_origin = {old.origin: old for old in then.models.values()}
    for name, new in now.models.items():
        named = then.models.get(name)
        earlier = [named] if named else []
        if new.origin in by_origin and not (named and named.origin == new.origin):
            earlier.append(by_origin[new.origin])
        for old in earlier:
            yield from _model(f"models.{name}", old, new)
            if old.entry.get("clips") or new.entry.get("clips"):
                clips = _clips(then, old), _clips(now, new)
                yield from loosenings_in(f"models.{name}.clips", *clips, CLIPS)


def _model(where: str, old: Listed, new: Listed) -> Iterator[Loosening]:
    before, after = old.entry, new.entry
    if before["class"] != after["class"]:
        yield Loosening(f"{where}.class", before["class"], after["class"])
    if "spec" in before and "spec" not in after:
        yield Loosening(where, {"spec": old.origin}, {"source": new.origin})
    if "nothing" in after["replaces"] and "nothing" not in before["replaces"]:
        yield Loosening(f"{where}.replaces", before["replaces"], after["replaces"])


def _clips(state: Commit | Today, model: Listed) -> dict[str, Any]:
    of_class = state.settings.get("classes", {}).get(model.entry["class"], {}).get("clips", {})
    return dict(of_class | model.entry.get("clips", {}))


def _excludes(then: Commit, now: Today) -> Iterator[Loosening]:
    """A model that an exclude drops is no longer built or gated."""
    dropped = {old.origin for old in then.models.values()}
    dropped -= {new.origin for new in now.models.values()}
    for pack in now.settings.get("packs", []) if dropped else ():
        for pattern in pack.get("exclude", []):
            for path in sorted(dropped.intersection(matching_files(now.root, path_of(pattern)))):
                yield Loosening(f"packs: {path}", "listed", "excluded")


def _checks(then: Commit, now: Today) -> Iterator[Loosening]:
    """A check may be renamed, or move to a tier that runs more often."""
    tiers = now.settings.get("tiers", {})
    for rank, tier in enumerate(_TIERS):
        reachable = [tiers.get(name, {}) for name in _TIERS[rank::-1]]
        for name, before in then.settings.get("tiers", {}).get(tier, {}).items():
            where = f"tiers.{tier}.{name}"
            others = (check for checks in reachable for check in checks.values())
            if before.get("example") or not all(
                any(loosenings_in(where, before, other, CHECK)) for other in others
            ):
                continue
            after = next((checks[name] for checks in reachable if name in checks), None)
            later = next((t for t in _TIERS[rank + 1 :] if name in tiers.get(t, {})), None)
            if after is None and later:
                yield Loosening(f"{where}.tier", tier, later)
                after = tiers[later][name]
            yield from loosenings_in(where, before, after, CHECK)


def _own_checks(then: Commit, now: Today) -> Iterator[Loosening]:
    """A class's own check is policy written in Python, so any edit of it may be a loosening."""
    classes = then.settings.get("classes", {}).values()
    paths = {path_of(check["file"]) for entry in classes for check in entry.get("checks", [])}
    for path in sorted(paths):
        if (before := then.read(path)) is not None:
            after = now.read(path)
            if after is None or _code(before) != _code(after):
                yield Loosening(path, digest_text(before), after and digest_text(after))


def _tasks(then: Commit, now: Today) -> Iterator[Loosening]:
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


def _legacy(then: Commit, now: Today) -> Iterator[Loosening]:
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


def _signers(then: Commit, now: Today) -> Iterator[Loosening]:
    known = set(_grants(signers_at(then)))
    for who, options, key in dict.fromkeys(_grants(signers_at(now))):
        # Options only restrict a key, except the one that makes it vouch for other keys.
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
