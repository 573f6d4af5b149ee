"""The model files that may ship: those that the audit finds sealed or legacy."""

import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from stepseal.audit.coverage import baked_in_game, saved_by_imports
from stepseal.audit.game import LEGACY, SEALED, Finding, audit
from stepseal.engines.godot.game import Game
from stepseal.errors import StepsealError
from stepseal.gate.history import describe_rejection, rejections, shows_as_signed
from stepseal.gate.verdict import command, judge_facts
from stepseal.pipeline import LEVELS, STEPS
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.imports import import_settings
from stepseal.pipeline.game.installed import installed_models
from stepseal.pipeline.game.legacy import Legacy, read_legacy
from stepseal.pipeline.game.legacy_settings import legacy_settings, why_settings_differ
from stepseal.records.entry import PASSED
from stepseal.records.names import step_label
from stepseal.records.release import Reviewer
from stepseal.release.refusal import Refusal
from stepseal.release.stage import composed
from stepseal.storage.digests import digest_file, digest_table
from stepseal.storage.paths import is_within
from stepseal.wording import listing


class Cleared(NamedTuple):
    path: str  # from the project's root, like the keys of `files`
    status: Literal["sealed", "legacy"]
    files: dict[str, str]  # SHA-256 of it and all that it references
    subject: str
    settings: str  # their digest
    model: str | None = None
    reviewers: tuple[Reviewer, ...] = ()
    triangles: int | None = None  # what step 15 counted; only for the model's main file
    plugins: tuple[str, ...] = ()  # the add-ons that are sealed with it, by plugin.cfg


class Clearance:
    def __init__(self, snapshot: Snapshot, game: Game, level: str) -> None:
        self.snapshot, self.game, self.level = snapshot, game, level
        self.models: dict[str, Cleared] = {}  # by path from the game's folder
        self.refusals: list[Refusal] = []
        self.notes: list[str] = []
        findings = audit(snapshot)
        project = snapshot.project
        findings += (m.finding for m in baked_in_game(project, game) if m.is_refused(project))
        self.refusals += [
            Refusal(f.path, f"{f.reason}; {f.cause.fix}") for f in findings if f.cause
        ]
        self._add_sealed({composed(f.path): f for f in findings if f.status == SEALED})
        self._add_legacy([f.path for f in findings if f.status == LEGACY])

    @property
    def saved_files(self) -> set[str]:
        """What the models' imports write into the game, by path from its folder."""
        paths = [each.path for each in self.models.values()]
        return set(map(self.game.inner, saved_by_imports(self.game, paths)))

    def differences_in(self, copy: Path) -> Iterator[Refusal]:
        """The files of a copy of the game that don't have the bytes which were judged."""
        wanted = {path: sha for each in self.models.values() for path, sha in each.files.items()}
        for path, sha in wanted.items():
            file = copy / self.game.inner(path)
            if is_within(path, self.game.folder) and not (
                file.is_file() and digest_file(file) == sha
            ):
                yield Refusal(path, "it changed while the game was being judged; try again")

    def _add(self, cleared: Cleared) -> None:
        self.models[composed(self.game.inner(cleared.path))] = cleared

    def _add_sealed(self, sealed: dict[str, Finding]) -> None:
        project = self.snapshot.project
        for installed in installed_models(project):
            record, path = installed.record, composed(posixpath.normpath(str(installed.model_path)))
            if path not in sealed or sealed[path].model != record.model:
                continue
            facts = Facts(self.snapshot, project.models[record.model], installed.folder)
            facts.stands_alone = True
            # Reviews and marks that came after the install are only in the work folder.
            work = Facts(self.snapshot, facts.model)
            latest = work if work.record.subject == record.subject else facts
            if faults := list(self._faults(facts, latest)):
                self.refusals += [Refusal(path, fault) for fault in faults]
                continue
            settings = import_settings(facts)
            cleared = Cleared(
                path,
                "sealed",
                {posixpath.normpath(each): sha for each, sha in installed.files.items()},
                record.subject,
                digest_table(settings.sealed),
                record.model,
                tuple(_reviewers(latest)),
                record.numbers("godot_import").get("triangles", record.triangles),
                tuple(settings.plugins),
            )
            self._add(cleared)
            for name in record.extra_files:
                extra = posixpath.normpath(facts.path_of(name))
                self._add(cleared._replace(path=extra, triangles=None))
            source = composed(facts.model.source or "")
            if source != path and source in sealed and sealed[source].model == record.model:
                self._add_twin(cleared._replace(path=source, files=record.sources), path)

    def _add_twin(self, twin: Cleared, installed: str) -> None:
        """A source in the game has the bytes that were installed, but a sidecar of its own."""
        own, sealed = (legacy_settings(self.game, each) for each in (twin.path, installed))
        if own == sealed:
            self._add(twin)
        else:
            reason = f"its import settings are not those of {installed}, which was checked"
            self.refusals.append(
                Refusal(twin.path, f"{reason}; make them agree, or hide its folder")
            )

    def _faults(self, installed: Facts, latest: Facts) -> Iterator[str]:
        """What the audit doesn't ask: later rejections, and the steps of a higher level."""
        name, everywhere = installed.model.name, Facts(self.snapshot, installed.model)
        everywhere.record = latest.record
        for rejection in rejections(everywhere):
            yield f"{name} was {describe_rejection(rejection)}; replace it, or have it read again"
        if self.level == "install":
            return
        refusals = judge_facts(latest, self.level, advise=latest is not installed).refusals
        fix = f"; do that step, then run `{command('install {}', name)}`" * (latest is installed)
        for step, reason in refusals:
            if step > LEVELS["install"]:
                yield f"{name} is below level {self.level}: {step_label(step)}: {reason}{fix}"

    def _add_legacy(self, paths: list[str]) -> None:
        listed = {composed(path): each for path, each in read_legacy(self.snapshot.project).items()}
        for path in paths:
            try:
                self._add(self._legacy(path, listed[composed(path)]))
            except StepsealError as error:
                self.refusals.append(Refusal(path, str(error)))
        if unknown := [path for path in paths if listed[composed(path)].settings is None]:
            self.notes.append(
                f"the legacy list has no import settings for {listing(unknown, 3)}, so today's "
                "were taken as they are; run `stepseal adopt` to list them"
            )

    def _legacy(self, path: str, listed: Legacy) -> Cleared:
        today = legacy_settings(self.game, path)
        if listed.settings is not None and (change := why_settings_differ(listed.settings, today)):
            raise StepsealError(f"{change}; undo that, or seal it with `stepseal add`")
        files = {each: sha for each, sha in listed.files.items() if sha}
        return Cleared(path, "legacy", files, digest_table(files), digest_table(today))


def _reviewers(facts: Facts) -> Iterator[Reviewer]:
    for number, entry in sorted(facts.record.steps.items()):
        if "by" in entry and entry["status"] == PASSED and entry["subject"] == facts.record.subject:
            yield Reviewer(
                step=number,
                action=STEPS[number].past_tense,
                by=entry["by"],
                agent=entry.get("agent") is not False,
                signed=shows_as_signed(entry, facts),
                date=entry["date"],
            )
