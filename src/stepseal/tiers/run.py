"""One run of a tier. A scheduler calls `attend` for each check; every verdict is reached here."""

import contextlib
import os
import re
import shutil
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path

from stepseal.errors import StepsealError, describe_os_error
from stepseal.policy.project import Project
from stepseal.process.output import plain
from stepseal.storage.digests import digest_file
from stepseal.tiers import passes
from stepseal.tiers.check import TIERS, Check
from stepseal.tiers.execute import Executor, Outcome, Request
from stepseal.tiers.results import CheckResult, TierResult, new_run_folder, now, store_run
from stepseal.tiers.watches import Watch, start_watches

RUNNING_VARIABLE = "STEPSEAL_TIER_ROOT"
_TAIL_LINES = 20
_TAIL_WIDTH = 400


class TierRun:
    """Make it, and finish it, under the tiers' lock."""

    def __init__(
        self,
        project: Project,
        tier: str,
        checks: list[Check],
        *,
        only: str | None,
        reuse: bool,  # whether an earlier pass can make a check fresh
        executor: Executor,
        problems_of: Callable[[str, Callable[[str], None]], list[str]],  # given a name and a log
        on_result: Callable[[CheckResult], None],
    ) -> None:
        self._project, self._tier, self._only, self._reuse = project, tier, only, reuse
        self._checks = {check.name: check for check in checks}
        self._executor, self._problems_of, self._on_result = executor, problems_of, on_result
        self._started, self._began = now(), time.perf_counter()
        self._folder = new_run_folder(project, tier)
        self._notes: list[str] = []
        self._watches = start_watches(project, self._folder, self._notes)
        self._results: dict[str, CheckResult] = {}
        self._bases: dict[str, passes.Basis] = {}
        self._new_passes: dict[str, passes.Pass] = {}
        self._lock = threading.Lock()

    def attend(self, check: Check) -> None:
        """Call it once all that the check needs, and all lower tiers, have been attended."""
        if blocker := self._blocker(check):
            self._record(CheckResult(check.name, check.tier, "blocked", reason=blocker))
            return
        began = time.perf_counter()
        outcome = self._outcome(check)
        if outcome is None:
            self._record(CheckResult(check.name, check.tier, "fresh"))
            return
        if outcome.failure:
            passes.erase_pass(self._project, check)
            if check.hint:
                outcome = Outcome(f"{outcome.failure}. Hint: {check.hint}", outcome.output)
        else:
            shutil.rmtree(self._place(check.name, ".home"), ignore_errors=True)
        self._conclude(check.name, check.tier, outcome, began)

    def finish(self) -> TierResult:
        for check in self._checks.values():
            if check.name not in self._results:
                self._record(CheckResult(check.name, check.tier, "failed", reason="it never ran"))
        for watch in self._watches:
            self._judge_watch(watch)
        watched = [self._results[watch.name] for watch in self._watches]
        # Otherwise the check that did the harm would be fresh next time, and the run would pass.
        if all(result.holds for result in watched):
            for name, passed in self._new_passes.items():
                passes.write_pass(self._project, self._checks[name], passed)
        results = [self._results[name] for name in self._checks] + watched
        seconds = round(time.perf_counter() - self._began, 3)
        result = TierResult(self._tier, results, self._started, seconds, self._only, self._notes)
        store_run(self._project, self._folder, result)
        return result

    def _blocker(self, check: Check) -> str | None:
        lower_tiers = TIERS[: TIERS.index(check.tier)]
        lower = [each.name for each in self._checks.values() if each.tier in lower_tiers]
        for name in (*check.needs, *lower):
            result = self._results.get(name)
            if result is None or not result.holds:
                return f"{name} did not pass"
        return None

    def _outcome(self, check: Check) -> Outcome | None:
        """None when the check is fresh."""
        try:
            return self._run_built_in(check) if check.built_in else self._run_command(check)
        except Exception as error:
            return _outcome_of(error)

    def _run_built_in(self, check: Check) -> Outcome:
        assert check.built_in
        self._bases[check.name] = passes.basis_of(self._project.root, check, {})
        lines: list[str] = []
        problems = self._problems_of(check.built_in, lines.append)
        self._notes += [line for line in lines if line.startswith("drew ")][:1]
        return Outcome(_first_of(problems), "\n".join([*lines, *problems]))

    def _run_command(self, check: Check) -> Outcome | None:
        root = self._project.root
        needs = {name: self._bases[name] for name in check.needs}
        before = self._bases[check.name] = passes.basis_of(root, check, needs)
        earlier = passes.read_pass(self._project, check)
        if earlier and self._is_fresh(check, earlier, before):
            return None
        passes.erase_pass(self._project, check)
        _drop_bytecode(root, before, earlier.basis if earlier else None)
        outcome = self._executor(self._request(check))
        if outcome.failure:
            return outcome
        try:
            _refuse_changed_inputs(root, before)
            outputs = passes.digests_of(root, check.outputs, "outputs")
        except StepsealError as error:
            return Outcome(str(error), outcome.output)
        if check.inputs:
            self._new_passes[check.name] = passes.Pass(before, outputs)
        return outcome

    def _is_fresh(self, check: Check, earlier: passes.Pass, today: passes.Basis) -> bool:
        if not self._reuse or earlier.basis != today or not self._declares_all(check):
            return False
        with contextlib.suppress(StepsealError):
            outputs = passes.digests_of(self._project.root, check.outputs, "outputs")
            return outputs == earlier.outputs
        return False

    def _declares_all(self, check: Check) -> bool:
        """A check with no inputs may do something new each time, and so may all that need it."""
        needs = (self._checks[name] for name in check.needs)
        return bool(check.inputs) and all(map(self._declares_all, needs))

    def _request(self, check: Check) -> Request:
        root = str(self._project.root)
        return Request(
            argv=check.run,
            cwd=root,
            # Unbuffered, so that the log of a check that hangs shows how far it got.
            env={"PYTHONUNBUFFERED": "1", **check.env, RUNNING_VARIABLE: root},
            home=str(self._place(check.name, ".home")),
            timeout=check.timeout,
            expect=check.expect,
            forbid=check.forbid,
            is_task=bool(check.actions),
            live_log=str(self._place(check.name, ".log")),
            reads=tuple(self._reads(check)) if self._declares_all(check) else (),
            outputs=check.outputs,
        )

    def _reads(self, check: Check) -> set[str]:
        basis = self._bases[check.name]
        paths = {*basis.inputs, *basis.scripts}
        for name in check.needs:
            passed = self._new_passes.get(name) or passes.read_pass(
                self._project, self._checks[name]
            )
            paths |= {*self._reads(self._checks[name]), *(passed.outputs if passed else ())}
        return paths

    def _judge_watch(self, watch: Watch) -> None:
        began = time.perf_counter()
        changes = watch.changes()
        failure = f"{watch.meaning} ({_first_of(changes)}); {watch.fix}" if changes else None
        self._conclude(watch.name, self._tier, Outcome(failure, "\n".join(changes)), began)

    def _conclude(self, name: str, tier: str, outcome: Outcome, began: float) -> None:
        seconds = round(time.perf_counter() - began, 3)
        log = self._place(name, ".log")
        verdict = f"\n[{name} failed: {outcome.failure}]\n" if outcome.failure else ""
        log.parent.mkdir(parents=True, exist_ok=True)  # a check may have run `git clean`
        log.write_bytes((outcome.output + verdict).encode(errors="backslashreplace"))
        place = log.relative_to(self._project.root).as_posix()
        status, tail = ("failed", _tail(outcome)) if outcome.failure else ("passed", "")
        self._record(CheckResult(name, tier, status, seconds, outcome.failure, place, tail))

    def _record(self, result: CheckResult) -> None:
        with self._lock:
            self._results[result.name] = result
            self._on_result(result)

    def _place(self, name: str, suffix: str) -> Path:
        """Numbered, since two names may differ only in what a file's name can't hold."""
        number = [*self._checks, *(watch.name for watch in self._watches)].index(name) + 1
        return self._folder / f"{number:02}-{re.sub(r'[^A-Za-z0-9_-]', '_', name)[:40]}{suffix}"


def _outcome_of(error: Exception) -> Outcome:
    if isinstance(error, StepsealError):
        return Outcome(str(error), "")
    if isinstance(error, OSError):
        return Outcome(describe_os_error(error), "")
    return Outcome(f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error)))


def _refuse_changed_inputs(root: Path, before: passes.Basis) -> None:
    """New files don't count: Godot writes some beside a script. They make the next run unfresh."""
    for path, digest in before.inputs.items():
        if not os.path.isfile(root / path) or digest_file(root / path) != digest:
            raise StepsealError(
                f"its input {path} changed while it ran, so the result is void; run it again, "
                "and keep what the checks write out of `inputs`"
            )


def _drop_bytecode(root: Path, today: passes.Basis, earlier: passes.Basis | None) -> None:
    """Python would run the old .pyc after an edit that keeps a file's size and second."""
    known = earlier.inputs if earlier else {}
    edited = [root / path for path, digest in today.inputs.items() if known.get(path) != digest]
    stems: dict[Path, set[str]] = {}
    for file in edited:
        if file.suffix == ".py":
            stems.setdefault(file.parent, set()).add(file.stem)
    for folder, names in stems.items():
        for compiled in folder.glob("__pycache__/*.pyc"):
            if compiled.name.partition(".")[0] in names:
                with contextlib.suppress(OSError):
                    compiled.unlink()


def _first_of(lines: list[str]) -> str | None:
    if len(lines) > 1:
        return f"{lines[0]}, and {len(lines) - 1} more"
    return lines[0] if lines else None


def _tail(outcome: Outcome) -> str:
    lines = plain(outcome.output[-64_000:]).rstrip().splitlines()[-_TAIL_LINES:]
    if len(lines) == 1 and lines[0] in (outcome.failure or ""):
        return ""
    return "\n".join(
        line if len(line) <= _TAIL_WIDTH else f"{line[:200]} ... {line[-200:]}" for line in lines
    )
