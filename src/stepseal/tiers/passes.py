"""What a check passed on, and whether that still holds. Only its latest run counts."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from graphlib import TopologicalSorter
from pathlib import Path

from stepseal.commands.inputs import Inputs, differences, named_scripts
from stepseal.errors import StepsealError, describe_os_error
from stepseal.policy.project import Project
from stepseal.process.programs import MissingProgram, find_program, with_own_scripts
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes, digest_file
from stepseal.storage.paths import inside
from stepseal.storage.patterns import matching_files
from stepseal.tiers.check import Check
from stepseal.tiers.plan import all_checks, find_check


@dataclass(frozen=True)
class Basis:
    """All that a result depends on, as far as the check declares it."""

    command: str  # a digest of the check's settings
    inputs: dict[str, str]
    scripts: dict[str, str]  # the project's files that the command runs, listed as inputs or not
    needs: dict[str, str]  # a digest of the basis of each check that it needs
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


class Freshness:
    """Which checks must run. A check's files are hashed once, when it is first asked about."""

    def __init__(self, project: Project, checks: dict[str, Check]) -> None:
        self._project, self._checks = project, checks
        self._bases: dict[str, Basis] = {}
        self._digests: dict[str, str] = {}  # of each basis, as the checks that need it see it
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
                needs = {name: self._digests[name] for name in last.needs}
                basis = _basis_of(self._project.root, last, needs)
                self._digests[last.name] = replace(basis, program="").digest()
                self._bases[last.name] = basis
        return self._bases[check.name]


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


def _basis_of(root: Path, check: Check, needs: dict[str, str]) -> Basis:
    # Stored digests have 60, where the policy gives 60.0.
    timeout = int(check.timeout) if check.timeout % 1 == 0 else check.timeout
    settings = [check.run, check.inputs, check.outputs, check.expect, check.forbid, timeout]
    command = json.dumps([*settings, check.env, check.actions], sort_keys=True)
    return Basis(
        command=digest_bytes(command.encode()),
        inputs=digests_of(root, check.inputs, "inputs"),
        scripts={path: digest_file(root / path) for path in _scripts(root, check)},
        needs=needs,
        program=_program(root, check),
    )


def digests_of(root: Path, patterns: tuple[str, ...], key: str) -> dict[str, str]:
    found = Inputs.read(root, patterns)
    if found.unmatched:
        raise StepsealError(
            f"its {key} pattern '{found.unmatched[0]}' matches no file; "
            "correct it, or make the file"
        )
    return found.files


def _scripts(root: Path, check: Check) -> list[str]:
    named = [*named_scripts(root, check.run), *filter(_is_own_program, check.run[:1])]
    made = {path for pattern in check.outputs for path in matching_files(root, pattern)}
    return [word for word in named if os.path.isfile(root / word) and word not in made]


def _is_own_program(word: str) -> bool:
    return bool(os.path.dirname(word)) and not os.path.isabs(os.path.expanduser(word))


def _program(root: Path, check: Check) -> str:
    if not check.run:
        return ""
    search_path = with_own_scripts(check.env.get("PATH") or os.environ.get("PATH") or os.defpath)
    try:
        path = find_program(check.run[0], root, search_path)
        status = os.stat(path)
    except (MissingProgram, OSError):
        return "missing"
    if _is_own_program(check.run[0]):
        return ""  # it is among the scripts
    return f"{os.path.dirname(path)} {status.st_size} {status.st_mtime_ns}"


def read_pass(project: Project, check: Check) -> Pass | None:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(_path(project, check).read_bytes())
        passed = Pass(Basis(**stored["basis"]), stored["outputs"])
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
