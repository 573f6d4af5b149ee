"""What a check passed on, and whether that still holds. Only its latest run counts."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from graphlib import TopologicalSorter
from pathlib import Path

from stepseal.commands.inputs import Inputs, differences
from stepseal.commands.junit import Case
from stepseal.commands.named import hidden_files, is_source, named_files, settings_of_game
from stepseal.engines.godot.importing import is_sidecar
from stepseal.errors import StepsealError, describe_os_error
from stepseal.policy.project import Project
from stepseal.process.programs import MissingProgram, find_program, with_own_scripts
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes, digest_file
from stepseal.storage.paths import as_posix, inside
from stepseal.storage.patterns import matching_files
from stepseal.tiers.check import Check
from stepseal.tiers.plan import all_checks, find_check


@dataclass(frozen=True)
class Basis:
    """All that a result depends on, as far as the check declares it."""

    command: str  # a digest of the check's settings
    inputs: dict[str, str]
    scripts: dict[str, str]  # inputs that are not listed: files that it names, and hidden files
    needs: dict[str, str]  # a digest of the basis and the outputs of each check that it needs
    program: str  # the installed tool, by place, size and time

    def digest(self) -> str:
        return digest_bytes(json.dumps(asdict(self), sort_keys=True).encode())

    def difference(self, now: "Basis") -> str | None:
        """Why a pass on this basis says nothing about `now`."""
        if self.command != now.command:
            return "its command has changed"
        for then, today in ((self.inputs, now.inputs), (self.scripts, now.scripts)):
            if changed := differences(then, today):
                return f"{min(changed)} has changed"
        if changed := differences(self.needs, now.needs):
            return f"{min(changed)}, which it needs, has changed"
        return None


@dataclass(frozen=True)
class Pass:
    basis: Basis
    outputs: dict[str, str]
    written: tuple[str, ...] = ()  # files that it names and made itself, so they are no inputs
    cases: tuple[Case, ...] | None = None


class Freshness:
    """Which checks must run. A check's files are hashed once, when it is first asked about."""

    def __init__(self, project: Project, checks: dict[str, Check]) -> None:
        self._project, self._checks = project, checks
        self._bases: dict[str, Basis] = {}
        self._digests: dict[str, str] = {}  # of each basis, as the checks that need it see it
        self._written: dict[str, dict[str, int]] = {}  # by its last run, with each file's time
        # A check with no inputs may do something new each time, and so may all that need it.
        self.without_inputs: dict[str, str] = {}  # check -> the one that has none
        for name in _in_order(checks):
            causes = (self.without_inputs.get(need) for need in checks[name].needs)
            if cause := next(filter(None, causes), None) if checks[name].inputs else name:
                self.without_inputs[name] = cause

    def why(self, check: Check, tier: str) -> str | None:
        """Why the check must run as a part of `tier`. None when its last pass still holds."""
        if check.built_in:
            return "it is built in, and runs every time"
        if cause := self.without_inputs.get(check.name):
            who = "it" if cause == check.name else f"{cause}, which it needs,"
            return f"{who} has no `inputs`, so it runs every time"
        if tier == "full":
            return "full reuses no earlier pass"
        earlier = read_pass(self._project, check)
        if earlier is None:
            return "it has no pass from its latest run"
        try:
            today = self.basis(check)
            if reason := earlier.basis.difference(today):
                return reason
            if earlier.basis.program != today.program:
                return f"the program {check.run[0]} has changed"
            outputs = Inputs.read(self._project.root, check.outputs).files
        except StepsealError as error:
            return str(error)
        except OSError as error:
            return describe_os_error(error)
        changes = differences(earlier.outputs, outputs).items()
        return next((f"its output {path} {how}" for path, how in changes), None)

    def basis(self, check: Check) -> Basis:
        waiting = [check]  # not recursion, since a chain of needs may be long
        while check.name not in self._bases:
            last = waiting.pop()
            if unknown := [self._checks[name] for name in last.needs if name not in self._bases]:
                waiting += [last, *unknown]
            elif last.name not in self._bases:
                needs = {name: self._as_needed(self._checks[name]) for name in last.needs}
                earlier = read_pass(self._project, last) if last.inputs else None
                written = earlier.written if earlier else ()
                self._written[last.name] = {p: _modified(self._project.root / p) for p in written}
                self._bases[last.name] = _basis_of(self._project.root, last, needs, written)
        return self._bases[check.name]

    def new_pass(self, check: Check, cases: tuple[Case, ...] | None) -> Pass:
        """Call it when the check has just passed. What the run wrote is not held against it."""
        root, before = self._project.root, self.basis(check)
        scripts, written, times = dict(before.scripts), set(), self._written[check.name]
        for path in _unlisted(root, check) - before.inputs.keys():
            if path not in scripts and _modified(root / path) != times.get(path):
                written.add(path)
            elif path not in scripts or not is_source(path, check.run):
                scripts[path] = digest_file(root / path)
        inputs = before.inputs
        if check.godot:  # the first import writes these
            added = filter(is_sidecar, Inputs.listed(root, check.inputs) - inputs.keys())
            inputs = inputs | {path: digest_file(root / path) for path in added}
        basis = self._bases[check.name] = replace(before, inputs=inputs, scripts=scripts)
        self._digests.pop(check.name, None)
        outputs = digests_of(root, check.outputs, "outputs")
        return Pass(basis, outputs, tuple(sorted(written)), cases)

    def _as_needed(self, check: Check) -> str:
        """Where a check declares outputs, they stand for its program."""
        if check.name not in self._digests:
            basis = self._bases[check.name]
            if check.outputs:
                outputs = Inputs.read(self._project.root, check.outputs).files
                basis = replace(basis, program=json.dumps(outputs))
            self._digests[check.name] = basis.digest()
        return self._digests[check.name]


def _modified(path: Path) -> int:
    return path.stat().st_mtime_ns if path.exists() else 0


def _in_order(checks: dict[str, Check]) -> Iterable[str]:
    return TopologicalSorter({name: check.needs for name, check in checks.items()}).static_order()


def last_pass(project: Project, check: str) -> dict[str, str]:
    """The inputs, as {path: sha256}, of a check whose latest run passed and still holds."""
    checks = all_checks(project)
    found = find_check(checks, check)
    if not found.inputs:
        raise StepsealError(
            f"{found.origin}: the check {check} has no inputs, so its pass names no bytes; "
            "list the model's files under its `inputs`"
        )
    fix = f"run `stepseal run {found.tier}`"
    passed = read_pass(project, found)
    if passed is None:
        raise StepsealError(f"the check {check} has not passed in its latest run; {fix}")
    if reason := passed.basis.difference(Freshness(project, checks).basis(found)):
        raise StepsealError(f"the check {check} passed, but {reason} since; {fix}")
    return passed.basis.inputs


def _basis_of(root: Path, check: Check, needs: dict[str, str], written: Iterable[str]) -> Basis:
    if check.fault:
        raise StepsealError(check.fault)
    # Stored digests have 60, where the policy gives 60.0.
    timeout = int(check.timeout) if check.timeout % 1 == 0 else check.timeout
    settings: list[object] = [
        check.run,
        check.inputs,
        check.outputs,
        check.expect,
        check.forbid,
        timeout,
    ]
    settings += [check.env, check.actions]
    if check.junit or check.godot:
        settings += [check.junit, check.allow_script_errors]
    listed, made = digests_of(root, check.inputs, "inputs"), only_written(check)
    inputs = {path: digest for path, digest in listed.items() if path not in made}
    unlisted = _unlisted(root, check).difference(inputs, written)
    return Basis(
        command=digest_bytes(json.dumps(settings, sort_keys=True).encode()),
        inputs=inputs,
        scripts={path: digest_file(root / path) for path in sorted(unlisted)},
        needs=needs,
        program=_program(root, check),
    )


def only_written(check: Check) -> set[str]:
    """Outputs that are named outright, and not as inputs too. A folder of inputs may hold them."""
    return set(map(as_posix, _products(check))).difference(map(as_posix, check.inputs))


def kept_in_place(root: Path, check: Check, reads: set[str], needs: Iterable[Check]) -> set[str]:
    """Files that match its outputs and are not set aside, since it or a need may read them."""
    given = {as_posix(pattern) for need in needs for pattern in need.outputs}
    return (reads & Inputs.listed(root, _products(check))) - (only_written(check) - given)


def _products(check: Check) -> list[str]:
    return [*check.outputs, *filter(None, [check.junit])]


def digests_of(root: Path, patterns: tuple[str, ...], key: str) -> dict[str, str]:
    found = Inputs.read(root, patterns)
    if found.unmatched:
        raise StepsealError(
            f"its {key} pattern '{found.unmatched[0]}' matches no file; "
            "correct it, or make the file"
        )
    return found.files


def _unlisted(root: Path, check: Check) -> set[str]:
    found = {*named_files(root, check.run), *hidden_files(root, check.inputs)}
    if check.godot:
        found.update(settings_of_game(root, check.run[check.godot :]))
    return found - Inputs.listed(root, _products(check))


def _program(root: Path, check: Check) -> str:
    if not check.run:
        return ""
    search_path = with_own_scripts(check.env.get("PATH") or os.environ.get("PATH") or os.defpath)
    try:
        path = find_program(check.run[0], root, search_path)
        status = os.stat(path)
    except (MissingProgram, OSError):
        return "missing"
    if os.path.dirname(check.run[0]) and named_files(root, check.run[:1]):
        return ""  # it is among the scripts
    return f"{os.path.dirname(path)} {status.st_size} {status.st_mtime_ns}"


def read_pass(project: Project, check: Check) -> Pass | None:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored = json.loads(_path(project, check).read_bytes())
        cases = tuple(Case(*each) for each in stored.get("cases") or ()) or None
        written = tuple(stored.get("written", ()))
        passed = Pass(Basis(**stored["basis"]), stored["outputs"], written, cases)
        if stored["format"] == 1 and stored["digest"] == passed.basis.digest():
            return passed
    return None


def write_pass(project: Project, check: Check, passed: Pass) -> None:
    stored = {"format": 1, "check": check.name, "digest": passed.basis.digest(), **asdict(passed)}
    write_bytes(_path(project, check), json.dumps(stored).encode(), durable=False)


def erase_passes(project: Project, checks: Iterable[Check]) -> None:
    for check in checks:
        _path(project, check).unlink(missing_ok=True)


def remove_outputs(project: Project, checks: Iterable[Check], dry_run: bool) -> Iterator[str]:
    """Yields each file. One that the check also reads stays, as does one outside the project."""
    root = project.root
    for check in checks:
        read = {path for pattern in check.inputs for path in matching_files(root, pattern)}
        made = {path for pattern in check.outputs for path in matching_files(root, pattern)}
        for path in sorted(made - read):
            if inside(root, os.path.dirname(path)) is not None:
                if not dry_run:
                    (root / path).unlink(missing_ok=True)
                yield path


def _path(project: Project, check: Check) -> Path:
    name = digest_bytes(check.name.encode(errors="backslashreplace"))[:24]
    return project.cache_dir / "passes" / f"{name}.json"
