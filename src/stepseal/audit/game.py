"""Judges every model file in the game as sealed, legacy or refused. It changes nothing."""

import posixpath
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from stepseal.cores import in_shares
from stepseal.errors import StepsealError, UsageError
from stepseal.gate.verdict import command, judge_facts
from stepseal.gltf.foreign import conversion_hint
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.imports import source_settings_fault
from stepseal.pipeline.game.installed import (
    GLTF_SUFFIXES,
    SWAP_SUFFIXES,
    game_entries,
    is_model_file,
)
from stepseal.pipeline.game.legacy import Legacy, read_legacy
from stepseal.policy.project import Model, Project
from stepseal.records.names import step_label
from stepseal.records.record import MAX_BYTES, RECORD_SUFFIX, Record, parse_record
from stepseal.storage.paths import LEGACY_FILE, PIPELINE_FILE, case_fault, is_within

SEALED, LEGACY, REFUSED = "sealed", "legacy", "refused"


class Cause(NamedTuple):
    """What refused files are grouped by."""

    name: str
    fix: str


NO_RECORD = Cause(
    "no record", f"list it in {PIPELINE_FILE} and install it, or take it out of the game"
)
NOT_GLTF = Cause("not glTF", f"convert it, list the result in {PIPELINE_FILE} and install that")
EDITED_LEGACY = Cause(
    "edited since adoption", f"undo the edit, or list it in {PIPELINE_FILE} and install it"
)
CHANGED = Cause("changed since its install", "make the change in the source, and install it again")
UNPROVEN = Cause("its record doesn't pass the gate", "build it and install it again")
UNLISTED = Cause(f"not in {PIPELINE_FILE}", "list it again, or take it out of the game")
LOADABLE_SOURCE = Cause(
    "a source that the game can load", "install it, or put an empty .gdignore in its folder"
)
LINKED = Cause("a linked folder", "make it a real folder")
INTERRUPTED = Cause("an interrupted install", f"run `{command('install')}`")
UNRECORDED = (NO_RECORD, NOT_GLTF, EDITED_LEGACY, LOADABLE_SOURCE)  # what `adopt` may list


class Finding(NamedTuple):
    path: str  # from the project's root
    status: str
    reason: str
    cause: Cause | None = None
    model: str | None = None  # whose record names the file
    lacks_settings: bool = False  # as in `Verdict`

    def as_json(self) -> dict[str, Any]:
        cause, fix = self.cause or (None, None)
        found = {"path": self.path, "status": self.status, "reason": self.reason}
        return found | {"cause": cause, "model": self.model, "cure": fix}


def audit_problems(project: Project) -> list[str]:
    """One line for each refused file."""
    from stepseal.audit.coverage import coverage

    snapshot = Snapshot(project)
    findings = audit(snapshot)
    findings += (each.finding for each in coverage(snapshot, [])[0] if each.is_refused(project))
    return [
        f"REFUSED {finding.path}: {finding.reason}; {finding.cause.fix}"
        for finding in findings
        if finding.cause
    ]


def audit(snapshot: Snapshot) -> list[Finding]:
    project = snapshot.project
    _check_game_folder(project)
    legacy = {_composed(path): listed for path, listed in read_legacy(project).items()}
    entries = list(game_entries(project))
    recorded: dict[str, Finding] = {}
    for finding in _judge_records(
        snapshot, [path for path in entries if path.endswith(RECORD_SUFFIX)]
    ):
        if finding.status == SEALED or _composed(finding.path) not in recorded:
            recorded[_composed(finding.path)] = finding
    for model in project.models.values():
        if model.source and not is_within(model.source, project.install_to):
            reason = f"it is the source of {model.name}, and these bytes aren't installed"
            unsealed = Finding(model.source, REFUSED, reason, LOADABLE_SOURCE)
            recorded.setdefault(_composed(model.source), unsealed)
    findings = {_unjudged_folder(path[:-1]) for path in entries if path.endswith("/")}
    for path in filter(is_model_file, entries):
        key = _composed(path)
        findings.add(_judge_file(snapshot, path, recorded.get(key), legacy.get(key)))
    return sorted(findings.union(_interrupted_rename(project)), key=lambda finding: finding.path)


def _check_game_folder(project: Project) -> None:
    """A folder that isn't there yet holds no models. One that is mistyped must not pass as that."""
    folder = project.install_to
    if spelt := case_fault(project.root, folder):
        raise UsageError(f"{PIPELINE_FILE}: install_to is spelt {spelt} on disk; make them agree")
    if (project.root / folder).is_file():
        raise UsageError(f"{PIPELINE_FILE}: install_to is the file {folder}; name a folder")


def _judge_records(snapshot: Snapshot, paths: list[str]) -> list[Finding]:
    return in_shares(_judge_share, (snapshot.project, snapshot.signers), paths)


def _judge_share(common: tuple[Project, str | None], paths: Sequence[str]) -> list[Finding]:
    snapshot = Snapshot(common[0])
    snapshot.signers = common[1]
    return [finding for path in paths for finding in _judge_record(snapshot, path)]


def _composed(path: str) -> str:
    """macOS may list a name with its accents apart."""
    return unicodedata.normalize("NFC", path)


def _judge_file(
    snapshot: Snapshot, path: str, recorded: Finding | None, listed: Legacy | None
) -> Finding:
    if recorded and (recorded.status == SEALED or not listed):
        return recorded._replace(path=path)
    if listed:
        if change := listed.why_changed(snapshot.files):
            return Finding(path, REFUSED, change, EDITED_LEGACY)
        return Finding(path, LEGACY, f"unchanged since it was listed in {LEGACY_FILE}")
    if not path.lower().endswith(GLTF_SUFFIXES):
        hint = conversion_hint(path, b"") or "this is not a .glb or .gltf file"
        return Finding(path, REFUSED, hint, NOT_GLTF)
    return Finding(path, REFUSED, "no record names it, and it is not on the legacy list", NO_RECORD)


def _judge_record(snapshot: Snapshot, path: str) -> Iterator[Finding]:
    """A finding for each model file that the record at `path` covers."""
    folder, name = posixpath.split(path.removesuffix(RECORD_SUFFIX))
    model = snapshot.project.models.get(name)
    if model is None:
        try:
            record = parse_record(snapshot.files.read(path, MAX_BYTES), path)
        except StepsealError:
            return
        reason = f"its record is of {name}, which {PIPELINE_FILE} doesn't list"
        verdict = Finding("", REFUSED, reason, UNLISTED, name)
    else:
        facts = Facts(snapshot, model, folder or ".")
        facts.stands_alone = True
        record, verdict = facts.record, _verdict(facts)
    for file in _model_files(record, verdict):
        yield verdict._replace(path=posixpath.join(folder, file))
    if model and verdict.status == SEALED and _source_is_same(snapshot, model, record):
        fault = source_settings_fault(facts)
        unsealed = Finding("", REFUSED, f"it is the source of {name}, and {fault}", LOADABLE_SOURCE)
        yield (unsealed if fault else verdict)._replace(path=str(model.source))


def _source_is_same(snapshot: Snapshot, model: Model, record: Record) -> bool:
    """Whether its source is elsewhere in the game, with the very bytes that were installed."""
    project, source, sources = snapshot.project, str(model.source), record.sources
    if not project.game_dir or source not in sources or is_within(source, project.install_to):
        return False
    installed = set(record.files.values())
    try:
        return all(snapshot.files.digest(path) == sha in installed for path, sha in sources.items())
    except StepsealError:
        return False


def _verdict(facts: Facts) -> Finding:
    verdict = judge_facts(facts, advise=False)
    name, refusals = verdict.model, verdict.refusals
    if not refusals:
        but = ", but its import settings are not sealed" * verdict.lacks_settings
        reason = f"the record of {name} passes the gate{but}"
        return Finding("", SEALED, reason, model=name, lacks_settings=verdict.lacks_settings)
    if changed := [fault.reason for fault in facts.changed_files.values()]:
        return Finding("", REFUSED, ", and ".join(changed), CHANGED, name)
    # The gate's fixes are for the work folder, so they are left out.
    reasons = (f"{step_label(step)}: {why}" for step, why in refusals[:3])
    return Finding("", REFUSED, " | ".join(reasons), UNPROVEN, name)


def _model_files(record: Record, verdict: Finding) -> set[str]:
    if verdict.status == SEALED:
        # A file that the model merely references was never checked as a model itself.
        return {str(record.model_file), *record.extra_files}
    # An unreadable record names nothing, so guess its files from its name.
    return set(record.files) or {record.model + suffix for suffix in GLTF_SUFFIXES}


def _unjudged_folder(folder: str) -> Finding:
    if folder.endswith(SWAP_SUFFIXES):
        return Finding(folder, REFUSED, "an install stopped before it could tidy up", INTERRUPTED)
    return Finding(folder, REFUSED, "it is a link, and what it leads to can't be judged", LINKED)


def _interrupted_rename(project: Project) -> Iterator[Finding]:
    """Between two renames of install_to itself, the game would seem to hold no models."""
    above, name = posixpath.split(project.install_to)
    aside = posixpath.join(above, f".{name}{SWAP_SUFFIXES[0]}")
    if (project.root / aside).is_dir():
        yield _unjudged_folder(aside)
