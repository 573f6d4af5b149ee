"""Writes the record of a run, under .stepseal/tiers/. `evidence` publishes it."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

import msgspec
from msgspec.structs import replace

from stepseal.commands.inputs import differences
from stepseal.engines.godot.importing import is_sidecar
from stepseal.errors import StepsealError
from stepseal.pipeline.facts import Snapshot
from stepseal.pipeline.tested import CheckHistory, settings_digest
from stepseal.policy.project import Project
from stepseal.policy.sections.tiers import TIERS
from stepseal.process.git import commit_of, in_git, uncommitted
from stepseal.records import tier as records
from stepseal.records.tier import CheckRecord, LatestRun, TestBasis, TierRecord
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_file, digest_table
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE, as_posix
from stepseal.storage.patterns import matching_files
from stepseal.tiers.check import Check
from stepseal.tiers.passes import Freshness, Pass
from stepseal.tiers.plan import all_checks, find_check, with_needs
from stepseal.tiers.results import CheckResult
from stepseal.tiers.stamp import Stamp, outside_digests, source_stamp, storable
from stepseal.tiers.tools import tool_versions
from stepseal.wording import listing

_Files = Mapping[str, Mapping[str, str]]  # a check's name -> SHA-256 by path


class Recorder:
    """Make it before the first check runs, under the tiers' lock."""

    def __init__(
        self, project: Project, tier: str, checks: dict[str, Check], only: str | None
    ) -> None:
        self._project, self._checks = project, checks
        self.notes: list[str] = []
        self.read: dict[str, Mapping[str, str]] = {}  # the run fills these two, by check
        self.made: dict[str, Mapping[str, str]] = {}
        self._stamp = stamp = self._take_stamp()
        commit = commit_of(project.root, "HEAD") if in_git(project.root) else None
        self._begun = TierRecord(
            format=1,
            tier=tier,  # type: ignore[arg-type]
            result="INTERRUPTED",
            only=only or "",
            started=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
            commit=commit or "",
            dirty=not commit or any(map(_is_source, uncommitted(project.root))),
            tools=tool_versions(project, checks.values()),
            stamp=stamp.digest,
            checks=[],
            not_fetched=stamp.not_fetched,
            files=stamp.files,
        )
        self._store(self._begun)  # this is what a killed run leaves

    def add_pass(self, check: Check, passed: Pass) -> None:
        root = self._project.root
        reports = matching_files(root, check.junit) if check.junit else ()
        others = map(as_posix, (*passed.written, *reports))
        written = {path: digest_file(root / path) for path in others if (root / path).is_file()}
        self.read[check.name] = passed.basis.inputs | passed.basis.scripts
        self.made[check.name] = written | passed.outputs

    def finish(self, results: Iterable[CheckResult], *, interrupted: bool) -> TierRecord:
        """`results` end with the guard's. After Ctrl-C, no process can be started."""
        by_name = {result.name: result for result in results}
        watches = [each for name, each in by_name.items() if name not in self._checks]
        is_sound = all(watch.holds for watch in watches)
        history = CheckHistory(Snapshot(self._project)) if is_sound else None
        checks = [self._check(c, by_name.get(name), history) for name, c in self._checks.items()]
        checks += [msgspec.convert(_watch(watch), CheckRecord) for watch in watches]
        passed = all(check.holds for check in checks)
        record = replace(self._begun, checks=checks)
        if not interrupted:
            record = self._after_run(replace(record, result="PASS" if passed else "FAIL"))
        ran = (c for c in checks if c.status == "failed" or (c.holds and is_sound))
        latest = {check.name: LatestRun(record.started, record.stamp, check) for check in ran}
        records.add_latest_runs(self._project.root, latest)
        return self._store(record)

    def _take_stamp(self) -> Stamp:
        try:
            return source_stamp(self._project)
        except StepsealError as error:
            self.notes.append(f"the run is bound to no source tree: {error}")
            return Stamp(digest_table({}), {}, [])

    def _after_run(self, record: TierRecord) -> TierRecord:
        """The record is for the tree as it was found, with the outputs as the checks left them."""
        if not record.files:
            return record
        before, after = record.files, self._take_stamp().files
        made = {path for paths in self.made.values() for path in paths}
        changes = differences(before, after) if before != after else {}
        made.update(path for path in changes if path not in before and is_sidecar(path))
        files = before | {path: after[path] for path in changes if path in made and path in after}
        added = [path for path in changes if path not in files]
        edited = [path for path in changes if path in before and files[path] != after.get(path)]
        if added or edited:
            self.notes.append(
                f"{listing([*edited, *added], 3)} changed during the run, so its record is stale; "
                "have git ignore what the checks write, or list it under `outputs`"
            )
        read = {path for paths in self.read.values() for path in paths}
        return replace(
            record,
            stamp=digest_table(files) if changes else record.stamp,
            files=files,
            changed_during_run=edited,
            outside=outside_digests(self._project, read - made),
        )

    def _check(
        self, check: Check, result: CheckResult | None, history: CheckHistory | None
    ) -> CheckRecord:
        stamped, read = self._stamp.files, self.read.get(check.name, {})
        passed = history and result and result.holds
        return CheckRecord(
            name=storable(check.name),
            tier=check.tier,  # type: ignore[arg-type]
            status=result.status if result else "interrupted",  # type: ignore[arg-type]
            command=list(map(storable, check.run)),
            settings=settings_digest(self._project, _address(check)),
            inputs={storable(path): stamped.get(path, exact) for path, exact in read.items()},
            outputs={storable(p): digest for p, digest in self.made.get(check.name, {}).items()},
            tests=dict(result.tests or {}) if result else {},
            basis=self._basis(check, history) if history and passed else None,
        )

    def _basis(self, check: Check, history: CheckHistory) -> TestBasis | None:
        read = self.read.get(check.name, ())
        if not (self._project.models and any(p.lower().endswith((".glb", ".gltf")) for p in read)):
            return None  # it can be no model's step 16
        return basis_of(self._project, with_needs(self._checks, check), check, self.read, history)

    def _store(self, record: TierRecord) -> TierRecord:
        record = records.sealed(record)
        path = records.local_path("partial" if record.only else record.tier)
        write_bytes(self._project.root / path, msgspec.json.encode(record), durable=False)
        return record


def basis_of(
    project: Project, involved: list[Check], check: Check, read: _Files, history: CheckHistory
) -> TestBasis | None:
    """`involved` is the check and all that it needs. None unless they `read` today's files."""
    ran_on = {path: digest for each in involved for path, digest in read.get(each.name, {}).items()}
    also = sorted({pattern for each in involved if each is not check for pattern in each.inputs})
    listed = (_address(each) for each in (check, *involved) if each.origin == PIPELINE_FILE)
    basis = TestBasis(
        settings={address: settings_digest(project, address) for address in listed},
        inputs=list(check.inputs),
        also=also,
        named=sorted(map(storable, ran_on.keys() - history.matched([*check.inputs, *also]))),
        made=sorted({path for each in involved for path in (*each.outputs, each.junit) if path}),
        files="",
    )
    try:
        if all(history.exact_digest(path) == ran_on.get(path) for path in history.paths(basis)):
            return replace(basis, files=history.files_digest(basis))
    except OSError:
        pass
    return None


def basis_today(project: Project, name: str) -> TestBasis | None:
    """For `mark test`, once the check's last pass is known to hold."""
    checks = all_checks(project)
    check, freshness = find_check(checks, name), Freshness(project, checks)
    involved = with_needs(checks, check)
    bases = {each.name: freshness.basis(each) for each in involved}
    read = {name: basis.inputs | basis.scripts for name, basis in bases.items()}
    return basis_of(project, involved, check, read, CheckHistory(Snapshot(project)))


def part_for(record: TierRecord, tier: str) -> TierRecord:
    """The record of a lower tier that ran as a part of this one."""
    checks = [check for check in record.checks if check.tier in TIERS[: TIERS.index(tier) + 1]]
    result = records.PASS if all(check.holds for check in checks) else records.FAIL
    return replace(record, tier=tier, only="", checks=checks, result=result)


def _address(check: Check) -> str:
    if check.origin != PIPELINE_FILE:
        return ""
    return f"{check.tier}:{check.name.removeprefix(f'{check.tier}:')}"


def _watch(result: CheckResult) -> dict[str, str]:
    return {"name": result.name, "tier": TIERS[0], "status": result.status}


def _is_source(path: str) -> bool:
    return not records.is_run_record(path) and {CACHE_FOLDER, "__pycache__"}.isdisjoint(
        path.split("/")
    )
