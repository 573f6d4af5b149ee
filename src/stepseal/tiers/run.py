"""One run of a tier. A scheduler calls `attend` for each check; every verdict is reached here."""

import re
import shutil
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from stepseal.commands.command import RUNNING_VARIABLE, Command, CommandResult, Runner
from stepseal.commands.inputs import Inputs
from stepseal.commands.isolation import run_isolated
from stepseal.commands.junit import Case, count_cases
from stepseal.commands.watches import Watch, start_watches
from stepseal.errors import StepsealError, describe_os_error
from stepseal.policy.project import Project
from stepseal.policy.sections.tiers import TIERS
from stepseal.process.home import SpareHomes
from stepseal.process.output import plain
from stepseal.records.tier import TierRecord
from stepseal.tiers import passes
from stepseal.tiers.check import Check
from stepseal.tiers.recorder import Recorder
from stepseal.tiers.results import CheckResult, TierResult, new_run_folder, store_run
from stepseal.wording import listing, shortened

# Runs a built-in check. It is given the name, where to log and where to leave a note for the user.
BuiltIn = Callable[[str, Callable[[str], None], Callable[[str], None]], list[str]]

_TAIL_LINES = 20
_TAIL_WIDTH = 400
_FAILED_TESTS_SHOWN = 100


class TierRun:
    """Make it, and finish it, under the tiers' lock."""

    def __init__(
        self,
        project: Project,
        tier: str,
        checks: list[Check],
        *,
        only: str | None,
        always: str | None,  # why no earlier pass is reused
        check_inputs: bool = False,  # run each check again, with only its declared files
        runner: Runner,
        built_in: BuiltIn,
        on_result: Callable[[CheckResult], None],
    ) -> None:
        self._project, self._tier, self._only, self._always = project, tier, only, always
        self._check_inputs = check_inputs
        self._checks = {check.name: check for check in checks}
        self._runner, self._built_in, self._on_result = runner, built_in, on_result
        self._began = time.perf_counter()
        self._recorder = Recorder(project, tier, self._checks, only)
        self._folder = new_run_folder(project, tier)
        self._notes: list[str] = []
        self._watches = start_watches(project, self._folder, self._notes)
        names = [*self._checks, *(watch.name for watch in self._watches)]
        self._numbers = {name: number for number, name in enumerate(names, 1)}
        self._freshness = passes.Freshness(project, self._checks)
        self._results: dict[str, CheckResult] = {}
        self._new_passes: dict[str, passes.Pass] = {}
        self._fresh: dict[str, passes.Pass] = {}
        self._files: dict[str, set[str]] = {}  # what a check and all that it needs read and made
        self._reads: dict[str, set[str]] = {}  # the same, less what the check itself made
        self._failed_below: dict[str, str | None] = {}  # by tier
        self._why: dict[str, str | None] = {}  # each check ran
        self._lock = threading.Lock()
        self._homes = SpareHomes()
        self._has_ended = False

    def attend(self, check: Check) -> CheckResult:
        """Call it once all that the check needs, and all lower tiers, have been attended."""
        if blocker := self._first_failed(check.needs) or self._first_failed_below(check.tier):
            reason = f"{blocker} did not pass"
            return self._record(CheckResult(check.name, check.tier, "blocked", reason=reason))
        began = time.perf_counter()
        try:
            outcome = self._run_built_in(check) if check.built_in else self._run_command(check)
            if self._check_inputs and check.inputs and not (outcome and outcome.failure):
                outcome = self._run_isolated(check)
        except Exception as error:
            outcome = _outcome_of(error)
        if outcome is None:
            fresh = CheckResult(check.name, check.tier, "fresh")
            return self._record(_with_tests(fresh, self._fresh[check.name].cases))
        if outcome.failure:
            passes.erase_passes(self._project, [check])
            self._new_passes.pop(check.name, None)
            if check.hint:
                outcome = replace(outcome, failure=f"{outcome.failure}. Hint: {check.hint}")
            if check.junit and outcome.cases is None:
                outcome = replace(outcome, cases=())
        else:
            self._homes.give_back(self._place(check.name, ".home"))
        return self._conclude(check.name, check.tier, outcome, began)

    def finish(self) -> tuple[TierResult, TierRecord]:
        """Where every run that is not interrupted ends: the guard looks, and the run is stored."""
        for check in self._checks.values():
            if check.name not in self._results:
                self._record(CheckResult(check.name, check.tier, "failed", reason="it never ran"))
        results, record = self._end(interrupted=False)
        seconds, started = round(time.perf_counter() - self._began, 3), f"{record.started[:19]}Z"
        notes = self._notes + self._recorder.notes
        result = TierResult(self._tier, results, started, seconds, self._only, notes)
        store_run(self._project, self._folder, result)
        return result, record

    def end_early(self) -> None:
        """After Ctrl-C: the guard looks, and the passes that had finished are kept."""
        if not self._has_ended:
            self._end(interrupted=True)

    def _end(self, interrupted: bool) -> tuple[list[CheckResult], TierRecord]:
        self._has_ended = True
        self._homes.clear()
        # Before the guard looks, so that it has seen all that these checks did.
        done = {name: self._results[name] for name in self._checks if name in self._results}
        watched = [self._judge_watch(watch) for watch in self._watches]
        # Otherwise the check that did the harm would be fresh next time, and the run would pass.
        if all(result.holds for result in watched):
            for name in done.keys() & self._new_passes.keys():
                passes.write_pass(self._project, self._checks[name], self._new_passes[name])
        results = [*done.values(), *watched]
        return results, self._recorder.finish(results, interrupted=interrupted)

    def _first_failed(self, names: Iterable[str]) -> str | None:
        results = self._results
        return next((name for name in names if not (name in results and results[name].holds)), None)

    def _first_failed_below(self, tier: str) -> str | None:
        if tier not in self._failed_below:
            lower = TIERS[: TIERS.index(tier)]
            names = (check.name for check in self._checks.values() if check.tier in lower)
            self._failed_below[tier] = self._first_failed(names)
        return self._failed_below[tier]

    def _run_built_in(self, check: Check) -> CommandResult:
        assert check.built_in
        lines: list[str] = []
        notes: list[str] = []
        problems = self._built_in(check.built_in, lines.append, notes.append)
        self._notes += notes[:1]
        return CommandResult(listing(problems, 1) or None, "\n".join([*lines, *problems]))

    def _run_command(self, check: Check) -> CommandResult | None:
        """None when the check is fresh."""
        root, basis = self._project.root, self._freshness.basis(check)
        needed = (self._files.get(name, ()) for name in check.needs)
        self._reads[check.name] = {*basis.inputs, *basis.scripts}.union(*needed)
        files = self._files[check.name] = set(self._reads[check.name])
        earlier = passes.read_pass(self._project, check)
        why = self._why[check.name] = self._freshness.why(check, self._tier) or self._always
        self._recorder.read[check.name] = basis.inputs | basis.scripts
        if earlier and not why:
            files.update(earlier.outputs)
            self._recorder.made[check.name] = earlier.outputs
            self._fresh[check.name] = earlier
            return None
        passes.erase_passes(self._project, [check])
        inputs = Inputs(root, check.inputs, basis.inputs)
        known = earlier.basis.inputs | earlier.basis.scripts if earlier else None
        replace(inputs, files=basis.inputs | basis.scripts).drop_bytecode(known)
        self._homes.take(self._place(check.name, ".home"))
        outcome = self._runner(self._command(check))
        if outcome.failure:
            return outcome
        try:
            _refuse_changes(inputs)
            passed = self._freshness.new_pass(check, outcome.cases)
        except StepsealError as error:
            return replace(outcome, failure=str(error))
        files.update(passed.outputs, passed.written)
        self._recorder.add_pass(check, passed)
        if check.inputs:
            self._new_passes[check.name] = passed
        return outcome

    def _run_isolated(self, check: Check) -> CommandResult:
        """After its pass in the project, so a failure here means a file that it left out."""
        shutil.rmtree(self._place(check.name, ".home"), ignore_errors=True)
        return run_isolated(replace(self._command(check), reads=tuple(self._files[check.name])))

    def _command(self, check: Check) -> Command:
        root = str(self._project.root)
        declares_all = check.name not in self._freshness.without_inputs
        reads, needs = self._reads[check.name], (self._checks[name] for name in check.needs)
        return Command(
            argv=check.run,
            cwd=root,
            # Unbuffered, so that the log of a check that hangs shows how far it got.
            env={"PYTHONUNBUFFERED": "1", **check.env, RUNNING_VARIABLE: root},
            home=str(self._place(check.name, ".home")),
            timeout=check.timeout,
            expect=check.expect,
            forbid=check.forbid,
            must_finish=bool(check.actions),
            log=str(self._place(check.name, ".log")),
            reads=tuple(reads) if declares_all else (),
            outputs=check.outputs,
            kept=tuple(passes.kept_in_place(self._project.root, check, reads, needs)),
            junit=check.junit,
            godot=check.godot,
            allow_script_errors=check.allow_script_errors,
        )

    def _judge_watch(self, watch: Watch) -> CheckResult:
        began = time.perf_counter()
        changes = watch.changes()
        failure = f"{watch.meaning} ({listing(changes, 1)}); {watch.fix}" if changes else None
        outcome = CommandResult(failure, "\n".join(changes))
        return self._conclude(watch.name, self._tier, outcome, began)

    def _conclude(self, name: str, tier: str, outcome: CommandResult, began: float) -> CheckResult:
        seconds = round(time.perf_counter() - began, 3)
        log = self._place(name, ".log")
        verdict = f"\n[{name} failed: {outcome.failure}]\n" if outcome.failure else ""
        log.parent.mkdir(parents=True, exist_ok=True)  # a check may have run `git clean`
        log.write_bytes((outcome.output + verdict).encode(errors="backslashreplace"))
        place = log.relative_to(self._project.root).as_posix()
        status, tail = ("failed", _tail(outcome)) if outcome.failure else ("passed", "")
        result = CheckResult(
            name, tier, status, seconds, outcome.failure, place, tail, self._why.get(name)
        )
        return self._record(_with_tests(result, outcome.cases))

    def _record(self, result: CheckResult) -> CheckResult:
        with self._lock:
            self._results[result.name] = result
            self._on_result(result)
        return result

    def _place(self, name: str, suffix: str) -> Path:
        """Numbered, since two names may differ only in what a file's name can't hold."""
        number = self._numbers[name]
        return self._folder / f"{number:02}-{re.sub(r'[^A-Za-z0-9_-]', '_', name)[:40]}{suffix}"


def _with_tests(result: CheckResult, cases: tuple[Case, ...] | None) -> CheckResult:
    return result if cases is None else replace(result, tests=count_cases(cases), cases=cases)


def _outcome_of(error: Exception) -> CommandResult:
    if isinstance(error, StepsealError):
        return CommandResult(str(error), "")
    if isinstance(error, OSError):
        return CommandResult(describe_os_error(error), "")
    return CommandResult(
        f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error))
    )


def _refuse_changes(inputs: Inputs) -> None:
    if changes := inputs.changes():
        raise StepsealError(
            f"its input {min(changes)} changed while it ran, so the result is void; run it again, "
            "and keep what the checks write out of `inputs`"
        )


def _tail(outcome: CommandResult) -> str:
    if failed := [case for case in outcome.cases or () if case.status == "failed"]:
        named = (f"{case.full_name}: {case.message}".removesuffix(": ") for case in failed)
        return "\n".join(shortened(named, _FAILED_TESTS_SHOWN))
    lines = plain(outcome.output[-64_000:]).rstrip().splitlines()[-_TAIL_LINES:]
    if len(lines) == 1 and lines[0] in (outcome.failure or ""):
        return ""
    return "\n".join(
        line if len(line) <= _TAIL_WIDTH else f"{line[:200]} ... {line[-200:]}" for line in lines
    )
