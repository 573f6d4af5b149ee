"""Loosenings in policy that is written in Python. It is compared as text, and never run."""

import ast
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from stepseal.audit.versions import Commit, WorkingTree
from stepseal.policy.looser import Loosening, path_of
from stepseal.storage.digests import digest_text
from stepseal.storage.patterns import matching_files

_FOLDER = "tasks"
_DODO = "dodo.py"


def own_check_changes(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """Any edit of a class's own check may be a loosening."""
    classes = then.settings.get("classes", {}).values()
    paths = {path_of(check["file"]) for entry in classes for check in entry.get("checks", [])}
    for path in sorted(paths):
        if (before := then.read(path)) is not None:
            after = now.read(path)
            if after is None or _code(before) != _code(after):
                yield Loosening(path, digest_text(before), after and digest_text(after))


def task_changes(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """The task_* functions that may be checks, each with all that it uses from tasks/."""
    old = _TaskFiles(then, (path for path in then.paths if path.startswith(f"{_FOLDER}/")))
    new = _TaskFiles(now, matching_files(now.root, f"{_FOLDER}/**/*.py"))
    today = new.tasks()
    kept = {task.code for task in today.values()}
    for where, task in _checks_among(old.tasks()).items():
        if task.code not in kept:
            yield Loosening(where, task.digest, today[where].digest if where in today else None)


def dodo_changes(then: Commit, now: WorkingTree) -> Iterator[Loosening]:
    """Without stepseal's tasks, `doit fast` is whatever dodo.py says."""
    before, after = then.read(_DODO), now.read(_DODO)
    if before and after and _loads_stepseal(before) and not _loads_stepseal(after):
        yield Loosening(_DODO, digest_text(before), digest_text(after))


def _loads_stepseal(source: bytes) -> bool:
    tree = _parsed(source)
    imports = (each for each in ast.walk(tree) if isinstance(each, ast.ImportFrom)) if tree else ()
    names = {name.name for each in imports if each.module == "stepseal.dodo" for name in each.names}
    return not names.isdisjoint(("task_stepseal", "*"))


class _Task(NamedTuple):
    code: str  # without comments and layout
    digest: str  # of its text


def _checks_among(tasks: dict[str, _Task]) -> dict[str, _Task]:
    """Those that could name a tier, and those that such a one may depend on."""
    checks = {w: task for w, task in tasks.items() if "tier" in task.code or "meta" in task.code}
    waiting = list(checks.values())
    for check in waiting:
        for where, task in tasks.items():
            if where not in checks and f"'{where.partition(': task_')[2]}" in check.code:
                checks[where] = task
                waiting.append(task)
    return dict(sorted(checks.items()))


class _TaskFiles:
    def __init__(self, version: Commit | WorkingTree, paths: Iterable[str]) -> None:
        self._version = version
        self._paths = sorted(path for path in paths if path.endswith(".py"))
        self._modules: dict[str, tuple[list[ast.stmt], list[bytes]]] = {}

    def tasks(self) -> dict[str, _Task]:
        """By "file: function"."""
        found = {}
        for path in self._paths:
            if path.count("/") == 1 and not path.startswith((f"{_FOLDER}/_", f"{_FOLDER}/.")):
                for statement in self._module(path)[0]:
                    for name in _bound_names(statement):
                        if name.startswith("task_"):
                            found[f"{path}: {name}"] = self._task(path, name)
        return found

    def _task(self, path: str, name: str) -> _Task:
        used: dict[ast.stmt, str] = {}
        waiting = [(path, name)]
        for file, wanted in waiting:
            for statement in self._module(file)[0]:
                if statement not in used and _affects(statement, wanted):
                    used[statement] = file
                    waiting += self._uses(file, statement)
        text = (self._module(f)[1][each.lineno - 1 : each.end_lineno] for each, f in used.items())
        digest = digest_text(b"\n".join(line for lines in text for line in lines))
        return _Task("\n".join(map(ast.dump, used)), digest)

    def _uses(self, path: str, statement: ast.stmt) -> Iterator[tuple[str, str]]:
        """Each name that it reads, with the file that defines it. * stands for all of a file."""
        for node in ast.walk(statement):
            if isinstance(node, ast.Name):
                yield path, node.id
            elif isinstance(node, ast.Import):
                for alias in node.names:
                    yield from ((file, "*") for file in self._files(path, alias.name))
            elif isinstance(node, ast.ImportFrom):
                module = node.module or ""
                for alias in node.names:
                    yield from ((file, alias.name) for file in self._files(path, module))
                    yield from ((f, "*") for f in self._files(path, f"{module}.{alias.name}"))

    def _files(self, importer: str, module: str) -> list[str]:
        stem = module.strip(".").replace(".", "/")
        stems = (stem, f"{importer.rpartition('/')[0]}/{stem}".rstrip("/"))
        names = (f"{each}{end}" for each in stems for end in (".py", "/__init__.py"))
        return [name for name in names if name in self._paths]

    def _module(self, path: str) -> tuple[list[ast.stmt], list[bytes]]:
        if path not in self._modules:
            source = self._version.read(path) or b""
            tree = _parsed(source)
            body = [each for old in (tree.body if tree else ()) for each in _one_name_each(old)]
            self._modules[path] = body, source.splitlines()
        return self._modules[path]


def _one_name_each(statement: ast.stmt) -> list[ast.stmt]:
    """So that importing one more name changes no task."""
    if not isinstance(statement, ast.ImportFrom):
        return [statement]
    parts = (ast.ImportFrom(statement.module, [one], statement.level) for one in statement.names)
    return [ast.copy_location(part, statement) for part in parts]


def _bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {(alias.asname or alias.name).partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign):
        nodes = [node for target in statement.targets for node in ast.walk(target)]
        return {node.id for node in nodes if isinstance(node, ast.Name)}
    # Such as `if`, `del` or `TABLE.clear()`: it may change any name that it mentions.
    names = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    inner = (node for node in ast.walk(statement) if isinstance(node, ast.stmt))
    return names.union(*(_bound_names(node) for node in inner if node is not statement))


def _affects(statement: ast.stmt, name: str) -> bool:
    return name == "*" or not _bound_names(statement).isdisjoint((name, "*"))


def _code(source: bytes) -> str | bytes:
    tree = _parsed(source)
    return ast.dump(tree) if tree else source


def _parsed(source: bytes) -> ast.Module | None:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError):
        return None
