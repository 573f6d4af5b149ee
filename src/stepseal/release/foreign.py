"""Judges a pack that was made by any means. No engine ever opens it."""

from pathlib import Path
from typing import NamedTuple

from stepseal.audit.coverage import Baked
from stepseal.audit.game import REFUSED, Cause, Finding
from stepseal.engines.godot.game import Game
from stepseal.engines.godot.pack import Pack, open_pack
from stepseal.engines.godot.pack_files import PackFiles
from stepseal.pipeline.facts import Snapshot
from stepseal.policy.project import Project
from stepseal.records.release import ReleaseRecord, recorded_releases, release_path
from stepseal.records.tier import DamagedRecord
from stepseal.release.cleared import Clearance
from stepseal.release.contents import Contents
from stepseal.release.evidence import read_evidence
from stepseal.release.export import godot4
from stepseal.release.origin import origin_faults, same_as
from stepseal.release.presets import godot_game
from stepseal.release.publish import has_digest
from stepseal.release.reference import export_reference, follow_the_editor, prepare_reference
from stepseal.release.refusal import Refusal
from stepseal.release.stage import Stage, composed, workspace
from stepseal.storage.digests import digest_file

_IN_PACK = Cause("not proven in this pack", "fix each as it says, then run `stepseal release`")


class PackAudit(NamedTuple):
    findings: list[Finding]
    baked: list[Baked]
    notes: list[str]
    record: str | None = None  # the release record that names the pack


def audit_pack(project: Project, path: Path) -> PackAudit:
    snapshot = Snapshot(project)
    game = godot_game(project, snapshot.files)
    with open_pack(path, str(path)) as pack:
        digest, notes = digest_file(path), []
        for name in recorded_releases(project.root):
            try:
                record = read_evidence(project, name)
            except DamagedRecord as error:
                notes.append(f"{error}, so it was not used")
                continue
            if record and record.files[record.pack] == digest:
                found = _by_record(project, game, pack, record, release_path(name))
                return found._replace(notes=notes + _differences_beside(path, record))
        found = _by_engine(snapshot, game, pack)
        return found._replace(notes=notes + found.notes)


def _by_record(
    project: Project, game: Game, pack: Pack, record: ReleaseRecord, path: str
) -> PackAudit:
    """The record must also account for all that the pack's own tables show."""
    models = {composed(game.inner(each.path)): each for each in record.models}
    files = PackFiles(pack)
    shipped = (name for name in files.redirected if composed(name) in models)
    parts = {used for name in shipped for used in files.needed_by(name)}
    contents = Contents(project, game, files, models, parts)
    signature = f"signed by {record.by}" if record.by else "unsigned"
    reason = f"{path} ({signature}, level {record.level}) names this pack by its digest"
    findings = [
        Finding(each.path, each.status, reason, model=each.model)
        for each in (models[composed(name)] for name in contents.models)
    ]
    return PackAudit(_merged(findings, contents.refusals), contents.baked, [], path)


def _differences_beside(path: Path, record: ReleaseRecord) -> list[str]:
    beside = {name: path.parent / name for name in record.files if name != record.pack}
    return [
        f"{file} is not the file that was released with this pack"
        for name, file in beside.items()
        if file.exists() and not has_digest(file, record.files[name])
    ]


def _by_engine(snapshot: Snapshot, game: Game, pack: Pack) -> PackAudit:
    project = snapshot.project
    with workspace(project) as work:
        stage = Stage(project, game, work / "game")
        clearance = Clearance(snapshot, game, project.release.level)
        contents = Contents(project, game, PackFiles(pack), clearance.models, clearance.saved_files)
        # Where the project's own copy is refused, that is the better reason.
        own = {composed(each.path): each for each in reversed(clearance.refusals)}
        refusals = [own.get(composed(each.path), each) for each in contents.refusals]
        refusals += [*stage.changes(), *clearance.differences_in(stage.folder)]
        if contents.models:
            godot = godot4(project)
            prepare_reference(stage, clearance, work / "reference")
            follow_the_editor(work / "reference", pack)
            fix = "export it again from this project"
            if pack.engine and not godot.version.startswith(f"{pack.engine.removesuffix('.0')}."):
                fix = f"Godot {pack.engine} made the pack, so judge it with that version"
            with open_pack(
                export_reference(godot, work / "reference"), "the fresh import"
            ) as fresh:
                check = same_as(PackFiles(fresh), contents.files)
                refusals += origin_faults(contents, clearance, check, fix)
    findings = [
        Finding(each.path, each.status, "it is the same as a fresh import", model=each.model)
        for each in (clearance.models[composed(name)] for name in contents.models)
    ]
    return PackAudit(_merged(findings, refusals), contents.baked, clearance.notes)


def _merged(passed: list[Finding], refusals: list[Refusal]) -> list[Finding]:
    by_path = {each.path: each for each in passed}
    by_path |= {path: Finding(path, REFUSED, why, _IN_PACK) for path, why in reversed(refusals)}
    return sorted(by_path.values(), key=lambda each: each.path)
