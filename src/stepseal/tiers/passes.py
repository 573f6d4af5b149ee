"""What a check passed on, and whether that still holds. Only its latest run counts."""

import contextlib
import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from stepseal.commands.inputs import Inputs, differences, named_scripts
from stepseal.errors import StepsealError
from stepseal.policy.project import Project
from stepseal.process.programs import MissingProgram, find_program, with_own_scripts
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes, digest_file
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
    if reason := passed.basis.difference(_basis_today(project.root, found, checks)):
        raise StepsealError(f"the check {check} passed, but {reason} since; {fix}")
    return passed.basis.inputs


def _basis_today(root: Path, check: Check, checks: dict[str, Check]) -> Basis:
    return basis_of(
        root, check, {name: _basis_today(root, checks[name], checks) for name in check.needs}
    )


def basis_of(root: Path, check: Check, needs: dict[str, Basis]) -> Basis:
    settings = [check.run, check.inputs, check.outputs, check.expect, check.forbid, check.timeout]
    command = json.dumps([*settings, check.env, check.actions], sort_keys=True)
    return Basis(
        command=digest_bytes(command.encode()),
        inputs=digests_of(root, check.inputs, "inputs"),
        scripts={path: digest_file(root / path) for path in _scripts(root, check)},
        needs={name: replace(basis, program="").digest() for name, basis in needs.items()},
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


def erase_pass(project: Project, check: Check) -> None:
    _path(project, check).unlink(missing_ok=True)


def _path(project: Project, check: Check) -> Path:
    name = digest_bytes(check.name.encode(errors="backslashreplace"))[:24]
    return project.cache_dir / "passes" / f"{name}.json"
