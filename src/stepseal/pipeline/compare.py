"""Step 14: a model against its version in the game, and against what it `replaces`.

The old version is read from the game each time, so nothing in the work folder or the cache can
hide a loss. An install removes the old version, and the recorded comparison then stands.
"""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

from stepseal.errors import StepsealError
from stepseal.pipeline.facts import Facts, Stale
from stepseal.pipeline.game.changes import (
    Change,
    change_from,
    import_of,
    kept_for_later,
    named,
    needs_comparison,
    recorded,
    settings_in_words,
)
from stepseal.pipeline.game.versions import (
    Version,
    replaced_version,
    version_in_game,
    versions_in_game,
)
from stepseal.pipeline.reviewing import IN_GAME, Review
from stepseal.pipeline.step import DoneBy, Loader, Ref, model_of
from stepseal.policy.project import Model
from stepseal.records.entry import PASSED, Entry, Json
from stepseal.records.record import Record
from stepseal.storage.digests import digest_json
from stepseal.wording import listing, shortened, suggestion

_ACCEPT = "compare {} --by WHO --accept-losses"
_MOST_LOSSES = 50


class _FirstCompare(Review):
    """Revision 1 looked only at `replaces`. Its entries are held to all that this one checks."""

    name = "compare"
    done_by = DoneBy.READER
    next_command = "compare {} --by WHO"
    past_tense = "compared"
    reads = model_of("file_pass")
    after = ("godot_import",)
    picture = "compare.png"
    recount_first = True

    def changes(self, facts: Facts) -> list[Change]:
        """As they were compared, while that comparison stands; else as they are today."""
        entry = _standing(facts)
        return entry["numbers"].get("changes", []) if entry else _todays_changes(facts)

    def losses(self, facts: Facts) -> list[str]:
        """Such as "the clip walk": each that nobody has accepted."""
        entry = _standing(facts)
        accepted = set(entry["numbers"].get("accepted_losses", ())) if entry else set()
        return [loss for loss in _losses_in(self.changes(facts)) if loss not in accepted]

    def needs_reader(self, facts: Facts) -> bool:
        return "nothing" not in facts.model.replaces or needs_comparison(self.changes(facts))

    def inputs(self, facts: Facts) -> dict[str, str]:
        if entry := _standing(facts):
            return entry["inputs"]
        inputs, changes = super().inputs(facts), _todays_changes(facts)
        if changes and self.needs_reader(facts):
            inputs[IN_GAME] = digest_json(changes)
        return inputs

    def why_inputs_differ(self, entry: Entry, facts: Facts) -> Stale | None:
        if self.review_of(facts) is entry:
            return Stale(f"that is not what {entry['by']} compared")
        return None

    def recount(self, facts: Facts) -> Iterator[str]:
        if losses := self.losses(facts):
            from stepseal.pipeline.game.mentions import losses_with_mentions

            lines = losses_with_mentions(facts, self.changes(facts), set(losses))
            for line in shortened(lines, _MOST_LOSSES):
                yield f"{line}; put it back, or look at the comparison and pass --accept-losses"

    def why_needed(self, facts: Facts) -> str | None:
        if losses := self.losses(facts):
            return f"it loses {listing(losses)}"
        settings = [text for change in self.changes(facts) for text in settings_in_words(change)]
        return listing(settings, 3) or None

    def command_for(self, facts: Facts) -> str:
        return _ACCEPT if self.losses(facts) else self.next_command

    def reviewed_numbers(self, facts: Facts, drawn: Json, accept_losses: bool) -> Json:
        losses = _losses_in(drawn.get("changes", []))
        if losses and not accept_losses:
            raise StepsealError(
                f"it loses {listing(losses, _MOST_LOSSES)}; put that back, or pass "
                "--accept-losses once the game no longer needs it"
            )
        return drawn | {"accepted_losses": losses} if losses else drawn

    def needs(self, model: Model) -> str | None:
        return model.replaces.get("model")

    def can_be_foreseen(self, facts: Facts) -> bool:
        return False

    def numbers_without_work(self, facts: Facts) -> Json | None:
        if self.needs_reader(facts):
            return None
        kept = kept_for_later(facts, version_in_game(facts))
        return {"replaces_nothing": facts.model.replaces["nothing"], **kept}

    def options(self, facts: Facts) -> Json:
        changes = self.changes(facts)
        return {
            "replaced": changes[0]["old"] if changes else next(iter(facts.model.replaces.values())),
            "changes": changes,
            "kept": kept_for_later(facts, version_in_game(facts)),
        }

    def bundles(self, facts: Facts, loader: Loader) -> dict[str, Ref]:
        changes = self.changes(facts)
        if changes:
            shown = (old for old, _ in _old_versions(facts) if old.digest == changes[0]["digest"])
            if (old := next(shown, None)) and (ref := loader.old_version(old)):
                return {"replaced": ref} | _painted(old, facts, loader)
            if not changes[0]["replaced"]:
                return _painted(None, facts, loader)
        if "nothing" in facts.model.replaces:
            return {}
        return {"replaced": _replaced(facts, loader)}


class Compare(_FirstCompare):
    revision = 2
    earlier = (_FirstCompare(),)


def _painted(old: Version | None, facts: Facts, loader: Loader) -> dict[str, Ref]:
    from stepseal.pipeline.game.painted import painted_before, painted_today

    found = {"old paint": painted_before(old, facts) if old else {}, "paint": painted_today(facts)}
    return {role: loader.contents(min(files), files) for role, files in found.items() if files}


def _replaced(facts: Facts, loader: Loader) -> Ref:
    replaces, models = facts.model.replaces, facts.project.models
    if "file" in replaces:
        return loader.model_at(replaces["file"])
    name = replaces["model"]
    if name in models:
        return loader.final_files(facts.snapshot.again().other(name))
    if installed := loader.installed_model(name):
        return installed
    raise StepsealError(
        f"it replaces {name}, but no model has that name; if that one is gone for good, "
        f"write `replaces: {{nothing: WHY}}`, or else {suggestion(name, models)}"
    )


def _old_versions(facts: Facts) -> list[tuple[Version, bool]]:
    """Each with whether `replaces` names it. Once the model is installed so, that is done with."""
    own, replaces = versions_in_game(facts), facts.model.replaces
    specs = (version.record.entry("spec") for version in own if version.record)
    is_done = any(spec and spec["policy"].get("replaces") == replaces for spec in specs)
    replaced = None if is_done or "nothing" in replaces else replaced_version(facts)
    # At the model's own path, the file may be the new version already.
    is_another = replaced and all(old.path != replaced.path for old in own)
    return ([(replaced, True)] if replaced and is_another else []) + [(old, False) for old in own]


_CHANGES: WeakKeyDictionary[Facts, tuple[Record, list[Change]]] = WeakKeyDictionary()


def _todays_changes(facts: Facts) -> list[Change]:
    if facts.is_copy:
        return []  # it is in the game, or on its way from a work folder that has passed
    # A build gives the facts another record with each entry that it adds.
    if facts not in _CHANGES or _CHANGES[facts][0] is not facts.record:
        try:
            _CHANGES[facts] = facts.record, list(_find_changes(facts))
        except StepsealError:
            if facts.record.model_file not in facts.changed_files:
                raise
            return recorded(facts.record, "changes") or []  # an earlier step refuses it
    return _CHANGES[facts][1]


def _find_changes(facts: Facts) -> Iterator[Change]:
    olds, noted = _old_versions(facts), recorded(facts.record, "changes") or []
    for old, replaced in olds:
        if old.record is not facts.record:  # else the game has this very version
            change = change_from(old, facts, replaced=replaced, imported=True)
            if not change["known"]:  # its files may have been in a cache that has been deleted
                change = next((each for each in noted if each["replaced"] == replaced), change)
            if replaced or not change["same_bytes"] or needs_comparison([change]):
                yield change
        if old.record and not replaced:
            yield from _never_compared(old.record)
    if not versions_in_game(facts):
        # What can't be seen from here, as in a clone that ignores built files, is remembered.
        is_gone = () if olds else facts.model.replaces.values()
        yield from (each for each in noted if not each["replaced"] or each["old"] in is_gone)


def _never_compared(installed: Record) -> list[Change]:
    """What a version that was copied into the game by hand was still refused for."""
    drawn, entry = installed.drawn.get(COMPARE.number), installed.entry(COMPARE.name)
    if not drawn or (entry and entry["status"] == PASSED):
        return []
    return [change for change in drawn["numbers"].get("changes", []) if not change["replaced"]]


def _standing(facts: Facts) -> Entry | None:
    """Somebody's comparison of these bytes, if it showed all that needs one today."""
    entry = COMPARE.review_of(facts)
    if entry is None:
        return None
    today = _todays_changes(facts)
    if entry["tool"]["hash"] == COMPARE.earlier[0].tool({})["hash"]:
        # It stands, but not against settings, or a version that was installed after it.
        has_later = any(import_of(old.record) for old in versions_in_game(facts))
        unseen = (c for c in today if c["settings"] or (has_later and not c["replaced"]))
        return None if needs_comparison(unseen) else entry
    shown = entry["numbers"].get("changes", [])
    open_changes = (change for change in today if needs_comparison([change]))
    return entry if all(any(_covers(old, new) for old in shown) for new in open_changes) else None


def _covers(shown: Change, today: Change) -> bool:
    # A replaced model may be built again, and only its names matter here.
    is_same = shown["digest"] == today["digest"] or (shown["replaced"] and today["replaced"])
    has_more_losses = set(named(today["lost"])) - set(named(shown["lost"]))
    return is_same and not has_more_losses and today["settings"] in ({}, shown["settings"])


def _losses_in(changes: list[Change]) -> list[str]:
    losses = (f"the {kind} {name}" for change in changes for kind, name in named(change["lost"]))
    return list(dict.fromkeys(losses))


COMPARE = Compare()
