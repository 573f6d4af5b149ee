"""A release, from the audit to its record."""

import contextlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from stepseal.audit.coverage import coverage_notes, unused_models
from stepseal.engines.godot.game import GAME_FILE, join
from stepseal.engines.godot.pack import BadPack, open_pack
from stepseal.engines.godot.pack_files import PackFiles
from stepseal.engines.godot.program import Godot
from stepseal.errors import UsageError
from stepseal.pipeline import LEVELS
from stepseal.pipeline.facts import Snapshot
from stepseal.policy.project import Project
from stepseal.process.git import git
from stepseal.records.release import (
    ReleaseRecord,
    ShippedModel,
    read_release,
    release_name,
    release_path,
)
from stepseal.records.tier import DamagedRecord, evidence_path
from stepseal.release import start
from stepseal.release.cleared import Clearance
from stepseal.release.contents import Contents
from stepseal.release.evidence import changes_between, finished, record_bytes
from stepseal.release.export import export, godot4
from stepseal.release.exported import Exported, survey_export
from stepseal.release.origin import as_imported_in, origin_faults, same_as
from stepseal.release.presets import default_target, find_preset, godot_game
from stepseal.release.publish import has_digest, publish, recover
from stepseal.release.recount import count_faults, count_in_pack
from stepseal.release.reference import enabled_plugins, export_reference, prepare_reference
from stepseal.release.refusal import Refusal, Refused, stop_at
from stepseal.release.stage import Stage, composed, workspace
from stepseal.storage.backups import keep_a_copy
from stepseal.tiers.evidence import find_signer
from stepseal.tiers.results import now
from stepseal.tiers.stamp import source_stamp
from stepseal.tiers.standing import verify_tier

_NOT_AS_IMPORTED = "delete any .import or .remap that was written by hand, and see that it imports"
_NOT_AS_FRESH = "turn off the add-on that changes it, or make that change in the model"


class Request(NamedTuple):
    preset: str
    to: Path | None = None
    level: str = "install"
    debug: bool = False
    key: Path | None = None
    by: str | None = None


class Outcome(NamedTuple):
    target: Path
    refusals: list[Refusal]
    notes: list[str]
    record: ReleaseRecord | None = None

    @property
    def record_path(self) -> str | None:
        record = self.record
        return release_path(release_name(record.preset, record.debug)) if record else None

    def as_json(self) -> dict[str, Any]:
        return {
            "passed": not self.refusals,
            "refusals": [each._asdict() for each in self.refusals],
            "notes": self.notes,
            "to": str(self.target),
            "record": self.record_path,
            "files": self.record.files if self.record else {},
            "started": bool(self.record and self.record.started),
        }


def release(
    project: Project, request: Request, on_progress: Callable[[str], None] = lambda _: None
) -> Outcome:
    with workspace(project) as work, ThreadPoolExecutor(3) as pool:
        run = _Release(project, request, work, pool)
        try:
            record = run.perform(on_progress)
            return Outcome(run.target, [], run.notes, record)
        except Refused as refused:
            return Outcome(run.target, refused.refusals, run.notes)
        except BadPack as error:
            return Outcome(run.target, [Refusal(run.target.name, str(error))], run.notes)


class _Release:
    def __init__(self, project: Project, request: Request, work: Path, pool: Executor) -> None:
        self.project, self.debug, self.work, self.pool = project, request.debug, work, pool
        self.snapshot = Snapshot(project)
        self.game = godot_game(project, self.snapshot.files)
        self.preset = find_preset(self.game, request.preset)
        self.name = release_name(self.preset.name, self.debug)
        self.level = max(request.level, project.release.level, key=LEVELS.__getitem__)
        target = request.to or default_target(project, self.game, self.preset, self.debug)
        self.target = Path(os.path.realpath(target.parent), target.name)
        if not target.name or (self.target.is_dir() and target.suffix != ".app"):
            raise UsageError(f"{target} is a folder; name the game's file in it, such as game.pck")
        self.signer = find_signer(project, request.key, request.by)
        if project.release.signed and not self.signer:
            raise UsageError("release.signed demands a signature; give --key, or set STEPSEAL_KEY")
        self.notes: list[str] = []
        recover(self.target.parent)
        self.last: ReleaseRecord | None = None
        with contextlib.suppress(DamagedRecord):
            self.last = read_release(project.root, self.name)

    @cached_property
    def godot(self) -> Godot:
        return godot4(self.project)

    def perform(self, on_progress: Callable[[str], None]) -> ReleaseRecord:
        on_progress(f"auditing the game at level {self.level}")
        last_files = {self.target.parent / name for name in self._last_files()}
        stage = Stage(self.project, self.game, self.work / "game", {self.target, *last_files})
        clearance, stamp = self._audit(stage)
        commit = git(self.project.root, "rev-parse", "--verify", "--quiet", "HEAD")
        saved = clearance.saved_files
        unused = unused_models(self.game, ((m.model, m.path) for m in clearance.models.values()))

        on_progress(f"exporting {self.preset.name} with Godot {self.godot.version}")
        reference = None
        if clearance.models and enabled_plugins(self.game):  # they may change any imported file
            prepare_reference(stage, clearance, self.work / "reference")
            reference = self.pool.submit(export_reference, self.godot, self.work / "reference")
        made = self.work / "export" / self.target.name
        export(self.godot, self.game, self.preset, stage.folder, made, self.debug)
        exported = survey_export(made, self.work / "run")

        on_progress("checking the export")
        with open_pack(made.parent / exported.pack, exported.pack) as pack:
            contents = Contents(self.project, self.game, PackFiles(pack), clearance.models, saved)
            self.notes += coverage_notes(self.project, contents.baked, unused)
            stop_at([*contents.refusals, *self._origin(stage, clearance, contents, reference)])
            counts, started = self._run(stage, clearance, contents, exported)
            models = list(_shipped(clearance, contents, counts))
        record = ReleaseRecord(
            preset=self.preset.name,
            platform=self.preset.platform,
            debug=self.debug,
            level=self.level,
            date=now(),
            engine=self.godot.version,
            stamp=stamp,
            commit=commit.decode().strip() if commit else None,
            tier=self.project.release.tier,
            files=exported.files,
            main=self.target.name,
            pack=exported.pack,
            started=started,
            models=models,
            baked_meshes={each.path: each.triangles for each in contents.baked},
            notes=self.notes,
            changes=None,
        )
        return self._publish(made.parent, record)

    def _audit(self, stage: Stage) -> tuple[Clearance, str]:
        clearance = Clearance(self.snapshot, self.game, self.level)
        stamp, refusals = source_stamp(self.project), list(clearance.refusals)
        self.notes += clearance.notes
        tier = self.project.release.tier
        if tier and (problem := verify_tier(self.project, tier, stamp=stamp).problem):
            refusals.append(Refusal(evidence_path(tier), problem))
        stop_at(refusals)
        stop_at(stage.changes())
        stop_at(clearance.differences_in(stage.folder))
        return clearance, stamp.digest

    def _origin(
        self, stage: Stage, clearance: Clearance, contents: Contents, reference: Future[Path] | None
    ) -> Iterator[Refusal]:
        if reference:
            with open_pack(reference.result(), "the fresh import") as fresh:
                check = same_as(PackFiles(fresh), contents.files)
                faults = list(origin_faults(contents, clearance, check, _NOT_AS_FRESH))
            if faults:
                yield from faults
                return
        check = as_imported_in(stage.folder, contents.files)
        yield from origin_faults(contents, clearance, check, _NOT_AS_IMPORTED)
        for path, _ in clearance.differences_in(stage.folder):
            yield Refusal(path, "a tool script changed it during the export; turn that off")

    def _run(
        self, stage: Stage, clearance: Clearance, contents: Contents, exported: Exported
    ) -> tuple[dict[str, int | None], bool]:
        """Counts the models and starts the game, side by side."""
        files, timeout = contents.files, self.project.release.start_timeout
        imported = [name for name in contents.models if files.files_of(name) != {"path": name}]
        counting = self.pool.submit(
            count_in_pack, self.godot, exported.loadable, imported, self.work / "count-home"
        )
        starts = []
        if why := start.why_not_started(self.game, self.preset, exported.program):
            self.notes.append(f"the game was not started: {why}")
        elif start.why_not_started(self.game, self.preset, None):
            reason = "the game has no main scene, so it can't start; set one, or release a .pck"
            raise Refused(Refusal(join(self.game.folder, GAME_FILE), reason))
        else:
            starts = start.starts(
                self.godot, stage, exported.loadable, exported.program, self.debug
            )
        running = [
            self.pool.submit(start.run_game, each, self.game, self.work / f"home-{n}", timeout)
            for n, each in enumerate(starts)
        ]
        faults: list[Refusal] = []
        for each, run in zip(starts, running, strict=True):
            # The last run has the script checks, and so the better message.
            faults = (
                list(start.start_faults(each, run.result(), self.game, self.target.name)) or faults
            )
        stop_at([*count_faults(contents, clearance, counting.result()), *faults])
        self.notes += start.start_notes(starts[0], running[0].result()) if starts else []
        return counting.result(), bool(starts)

    def _last_files(self) -> list[str]:
        """Those of the last release that are at this place, as it wrote them."""
        files = self.last.files if self.last and self.last.main == self.target.name else {}
        return [name for name, sha in files.items() if has_digest(self.target.parent / name, sha)]

    def _publish(self, source: Path, record: ReleaseRecord) -> ReleaseRecord:
        path = self.project.root.absolute() / release_path(self.name)
        if self.last:
            record = replace(record, changes=list(changes_between(self.last, record)))
        elif path.is_file():
            copy = keep_a_copy(self.project.root, path.name, path.read_bytes())
            self.notes = [*self.notes, f"the last record was damaged, and is kept as {copy}"]
        record = finished(record, self.signer)
        outdated = [name for name in self._last_files() if name not in record.files]
        publish(source, record.files, self.target.parent, outdated, path, record_bytes(record))
        return record


def _shipped(
    clearance: Clearance, contents: Contents, counts: dict[str, int | None]
) -> Iterator[ShippedModel]:
    for name in contents.models:
        cleared = clearance.models[composed(name)]
        yield ShippedModel(
            path=cleared.path,
            status=cleared.status,
            model=cleared.model,
            subject=cleared.subject,
            settings=cleared.settings,
            reviewers=list(cleared.reviewers),
            triangles=counts.get(name, cleared.triangles),
            bytes=contents.bytes_of(name),
        )
