"""Lists every loosening between a commit and today."""

import posixpath
import re
from collections.abc import Iterator

from stepseal.audit.model_changes import class_changes, model_changes
from stepseal.audit.python_checks import dodo_changes, own_check_changes, task_changes
from stepseal.audit.rejections import lost_rejections
from stepseal.audit.revisions import earlier_revisions
from stepseal.audit.versions import Commit, WorkingTree
from stepseal.audit.view import left_the_view
from stepseal.gate.reviewers import signers_text
from stepseal.pipeline.game.installed import GAME_FILE
from stepseal.pipeline.game.legacy import parse_legacy, parse_legacy_meshes
from stepseal.policy.looser import Loosening, is_looser, loosenings_in, path_of, rules_of
from stepseal.policy.sections.pipeline import Pipeline
from stepseal.policy.sections.tiers import TIERS, CheckEntry
from stepseal.storage.digests import digest_json
from stepseal.storage.paths import LEGACY_FILE

_CHECK = rules_of(CheckEntry)
_SIGNER = re.compile(r'("[^"]*"|\S+)\s+(?:(.*?)\s+)??((?:ssh|ecdsa|sk)-\S+)\s+(\S+).*')


def loosenings(then: Commit, now: WorkingTree) -> list[Loosening]:
    finders = (policy_loosenings, left_the_view, lost_rejections, earlier_revisions)
    return [loosening for find in finders for loosening in find(then, now)]


def policy_loosenings(then: Commit, now: WorkingTree) -> list[Loosening]:
    found = list(loosenings_in("", then.settings, now.settings, rules_of(Pipeline)))
    # What takes more than a key's two values to judge.
    of_models = class_changes, model_changes, _legacy, _legacy_meshes
    of_checks = own_check_changes, _checks, task_changes, dodo_changes
    for compare in (*of_models, *of_checks, _default_guard, _signers):
        found += compare(then, now)
    return list({repr(each): each for each in found}.values())


def signers_at(state: Commit | WorkingTree) -> str:
    path = state.reviews.signers_path
    return signers_text(state.read(path) or b"", path)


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
        elif old[path].settings not in (None, listed.settings):
            yield Loosening(f"legacy settings: {path}", old[path].settings, listed.settings)


def _legacy_meshes(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """Until baked meshes are refused, listing one lets nothing more pass."""
    if then.settings.get("release", {}).get("baked_meshes") != "fail":
        return
    old, new = (
        (data and parse_legacy_meshes(data, LEGACY_FILE)) or {}
        for data in (then.read(LEGACY_FILE), now.read(LEGACY_FILE))
    )
    for path, digests in new.items():
        if not set(digests) <= set(old.get(path, ())):
            before = digest_json(old[path]) if path in old else None
            yield Loosening(f"legacy meshes: {path}", before, digest_json(digests))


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
