"""Every change that stepseal makes to doit's own behaviour. Written for doit 0.37.

The runners serve `stepseal` too. The rest takes effect when a dodo.py imports `stepseal.dodo`,
which doit does after it has chosen a command and before it runs it.
"""

import contextlib
import functools
import queue
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import doit.task
from doit import cmd_base, cmd_dumpdb, cmd_run, control, runner
from doit.cmd_clean import Clean
from doit.cmd_forget import Forget
from doit.cmd_ignore import Ignore
from doit.cmd_info import Info
from doit.cmd_list import List
from doit.cmd_resetdep import ResetDep
from doit.cmd_strace import Strace
from doit.dependency import Dependency, DependencyStatus, SqliteDB
from doit.exceptions import BaseFail, InvalidTask, TaskFailed, UnmetDependency
from doit.reporter import ConsoleReporter

from stepseal.errors import StepsealError, UsageError
from stepseal.graph.tasks import Schedule, Task, describe
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.storage.text import one_line
from stepseal.wording import suggestion

NO_FILE = ":memory:"
_NO_DATABASE = "stepseal keeps no doit database; `doit info TASK` says why a task would run"
_REFUSED = {
    Ignore: "no task can be skipped; name only the tasks that you want to run",
    ResetDep: "only running a task makes it up to date",
    Strace: "stepseal's tasks start their own processes; run strace on the check's command",
}
_doit_reasons = Info.get_reasons
_doit_init_options = doit.task.Task.init_options


class SerialRunner(runner.Runner):  # type: ignore[misc]
    """Keeps the schedule's order, whatever the reporter and the flags."""

    def run_tasks(self, dispatcher: Any) -> None:
        self._named = list(dispatcher.selected_tasks)
        if not self._named:
            raise InvalidTask("no task matches; `doit list --all` shows them")
        with contextlib.ExitStack() as cleanup:
            jobs = getattr(self, "num_process", 1)
            if jobs < 1:
                raise UsageError(f"-n {jobs}: give a number of jobs, such as -n 2")
            schedule = Schedule(dispatcher.tasks, self._named, jobs, self.always_execute, cleanup)
            dispatcher.selected_tasks[:] = schedule.arrange()
            self.num_process = schedule.jobs
            _schedule_late_tasks(dispatcher, schedule)
            super().run_tasks(dispatcher)

    def select_task(self, node: Any, tasks: dict[str, Any]) -> bool:
        if isinstance(node.task, Task) and node.task.runs_anyway():
            node.bad_deps.clear()
        return bool(super().select_task(node, tasks))

    def _handle_task_error(self, node: Any, failure: BaseFail) -> None:
        task, stopping = node.task, self._stop_running
        if isinstance(failure, UnmetDependency):
            # doit exits 2 for anything but a TaskFailed, and 2 must mean a wrong call.
            report = task.name in self._named[1:] and not task.name.startswith("model:")
            failure = TaskFailed("not run, since an earlier task failed", report=report)
        super()._handle_task_error(node, failure)
        waiting = (each.task for each in node.waiting_me)
        if any(isinstance(each, Task) and each.runs_anyway() for each in waiting):
            self._stop_running: bool = stopping  # --no-continue must not cut a tier short


def _schedule_late_tasks(dispatcher: Any, schedule: Schedule) -> None:
    """Show the schedule each task that `create_after` makes, before doit reads its task_dep."""
    add_task = dispatcher._add_task

    def add(node: Any) -> Any:
        if node.task.loader is doit.task.DelayedLoaded:
            schedule.add_late(node.task)
            node.task_dep = node.task.task_dep[:]
        return add_task(node)

    dispatcher._add_task = add


class _WakefulQueue(queue.Queue[Any]):
    """Python handles a signal only in the main thread, which an endless wait could keep asleep.

    That happens when another thread takes the signal, as when two come at once, and on Windows.
    """

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        while block and timeout is None:
            with contextlib.suppress(queue.Empty):
                return super().get(timeout=0.2)
        return super().get(block, timeout)


class ThreadRunner(SerialRunner, runner.MThreadRunner):  # type: ignore[misc]
    Queue = _WakefulQueue


class _NotProcesses(ThreadRunner):
    """Tasks share locks and results in memory, which doit's processes would each have a copy of."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        _say("-P process is not used: tasks run in threads, and start their own processes")


class _SelectsOnce(control.TaskControl):  # type: ignore[misc]
    """With -s, doit reads the names twice, and the second time keeps only the first of them."""

    def process(self, selection: list[str] | None) -> None:
        if self.selected_tasks is None:
            super().process(selection)


class Reporter(ConsoleReporter):  # type: ignore[misc]
    """The tasks print for themselves, so this says only what they can't."""

    def write(self, text: str) -> None:
        with contextlib.suppress(BrokenPipeError):  # as in `doit | head`
            super().write(text)

    def execute_task(self, task: Any) -> None:
        pass

    def skip_uptodate(self, task: Any) -> None:
        pass

    def add_failure(self, task: Any, fail: BaseFail) -> None:
        if fail.report and isinstance(task, Task) and task.name.startswith("_"):
            _say(fail.get_msg().strip())
        elif fail.report:
            self.write(f"{one_line(task.name)}: {fail.get_msg().strip()}\n")

    def complete_run(self) -> None:
        for message in self.runtime_errors:
            self.write(f"{message}\n")


class DumpDB(cmd_dumpdb.DumpDB):  # type: ignore[misc]
    """A plug-in, since this command never reads dodo.py. Other projects get doit's own."""

    def execute(self, options: dict[str, Any], arguments: list[str]) -> Any:
        if not Path(PIPELINE_FILE).exists() or any(Path().glob(".doit.db*")):
            return super().execute(options, arguments)
        _say(f"doit dumpdb: {_NO_DATABASE}")
        return UsageError.exit_code


def no_database() -> Dependency:
    """A stored one loses results to a kill, and could hold `doit ignore`."""
    return Dependency(SqliteDB, NO_FILE)


@functools.cache
def patch_commands() -> None:
    cmd_base.Dependency = _ignore_database
    cmd_run.Runner, cmd_run.MThreadRunner = SerialRunner, ThreadRunner
    cmd_run.MRunner, cmd_run.TaskControl = _NotProcesses, _SelectsOnce
    doit.task.Task.init_options = _init_options
    Info.get_reasons = staticmethod(lambda found: found["words"] or _doit_reasons(found))
    _before(cmd_run.Run, lambda command, options: None)
    _before(List, _use_our_status, _require_good_template)
    _before(Info, _use_our_status, _require_known_task)
    _before(Forget, _default_to_checks, _require_checks, _use_our_forget)
    _before(Clean, _default_to_checks, _use_our_forget, _use_our_clean)
    for kind in _REFUSED:
        _before(kind, _refuse)


def _before(kind: Any, *changes: Callable[[Any, dict[str, Any]], None]) -> None:
    """Call `changes` before a command. A fault becomes one line, where doit prints a traceback."""
    original = kind._execute

    @functools.wraps(original)  # doit reads the signature
    def execute(command: Any, **options: Any) -> Any:
        try:
            for change in changes:
                change(command, options)
            return original(command, **options)
        except BrokenPipeError:
            return 1
        except (StepsealError, OSError) as error:
            _say(describe(error))
            return getattr(error, "exit_code", 1)

    kind._execute = execute


def _init_options(task: Any, words: list[str] | None = None) -> Any:
    """The words that are left. doit drops all that follow a task which is named twice."""
    return _doit_init_options(task, words) if task.options is None else words


def _ignore_database(backend: Any, file: str, **options: Any) -> Dependency:
    if backend is not SqliteDB or file != NO_FILE:
        _say(f"--db-file and --backend are not used: {_NO_DATABASE}")
    return no_database()


def _refuse(command: Any, options: dict[str, Any]) -> None:
    raise UsageError(f"doit {command.name}: {_REFUSED[type(command)]}")


def _require_known_task(command: Any, options: dict[str, Any]) -> None:
    known = [task.name for task in command.task_list]
    for name in options["pos_args"]:
        if name not in known:
            raise UsageError(f"there is no task called {name}; {suggestion(name, known)}")


def _require_good_template(command: Any, options: dict[str, Any]) -> None:
    fields = ["name", "doc", *["status"] * options["status"]]
    try:
        (options["template"] or "").format(**dict.fromkeys(fields, ""))
    except (LookupError, ValueError, AttributeError):
        known = ", ".join(f"{{{name}}}" for name in fields)
        raise UsageError(f"--template {options['template']}: it may use only {known}") from None


def _use_our_status(command: Any, options: dict[str, Any]) -> None:
    doit_status = command.dep_manager.get_status

    def get_status(task: Any, tasks: dict[str, Any], get_log: bool = False) -> Any:
        if not isinstance(task, Task):
            return doit_status(task, tasks, get_log)
        status = DependencyStatus(get_log=True)
        if reason := task.why():
            status.set_reason("words", f" * {one_line(reason)}")
        return status

    command.dep_manager.get_status = get_status


def _default_to_checks(command: Any, options: dict[str, Any]) -> None:
    """With no task named, doit takes the default ones, which leave out most checks."""
    if command.sel_default_tasks and command.sel_tasks is not None:
        known = {task.name for task in command.task_list}
        command.sel_tasks = [name for name in (*command.sel_tasks, "full") if name in known]


def _require_checks(command: Any, options: dict[str, Any]) -> None:
    """A step's result is in its model's record, with the reviews, so it is never dropped."""
    kept = {task.name for task in command.task_list if isinstance(task, Task) and not task.forget}
    if options["forget_all"]:
        _say("only checks are forgotten; `doit -a build` runs the models' steps again")
    elif command.sel_default_tasks:
        command.sel_tasks = [name for name in command.sel_tasks or ["full"] if name not in kept]
    elif name := next((name for name in command.sel_tasks if name in kept), None):
        raise UsageError(f"only checks can be forgotten; `doit -a {name}` runs it again")


def _use_our_forget(command: Any, options: dict[str, Any]) -> None:
    ours = {task.name: task.forget for task in command.task_list if isinstance(task, Task)}

    def forget(*names: str) -> None:
        for name in names:
            if forget_task := ours.get(name):
                forget_task()

    command.dep_manager.remove = forget
    command.dep_manager.remove_all = functools.partial(forget, *ours)


def _use_our_clean(command: Any, options: dict[str, Any]) -> None:
    said: set[str] = set()  # a tier and its checks have the same outputs

    def clean(task: Task, out: Any, dry_run: bool) -> None:
        if task.remove_outputs:
            for path in task.remove_outputs(dry_run):
                if path not in said:
                    out.write(one_line(f"{task.name} - removing file '{path}'") + "\n")
                    said.add(path)
        elif task.name in options["pos_args"]:
            _say(f"doit clean {task.name}: nothing was removed; only checks have outputs to clean")

    for task in command.task_list:
        if isinstance(task, Task):
            task.clean = functools.partial(clean, task)


def _say(message: str) -> None:
    print(f"stepseal: {message}", file=sys.stderr, flush=True)
