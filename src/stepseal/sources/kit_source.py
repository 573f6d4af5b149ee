"""What a kit's source says without being run: its imports and its plain tables."""

import ast
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

import msgspec

from stepseal.errors import StepsealError

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_BLENDER_MODULES = ("bpy", "bmesh")


class Import(msgspec.Struct, frozen=True):
    level: int  # the leading dots
    parts: tuple[str, ...]


def _is_names(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, str) for item in value)


def _is_command(value: Any) -> bool:
    return _is_names(value) and len(value) > 0


def _is_seconds(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value <= 86400


# name -> (test, an example for the message)
_PLAIN: dict[str, tuple[Callable[[Any], bool], str]] = {
    "FILES": (_is_names, '["palette.json", "maps/*.png"]'),
    "COMMAND": (_is_command, '["node", "make.js", "{values}", "{glb}"]'),
    "COMMAND_VERSION": (_is_command, '["node", "--version"]'),
    "TIMEOUT": (_is_seconds, "600"),
    "FAMILY": (lambda value: isinstance(value, dict), "the table that `stepseal family` prints"),
}


@lru_cache(maxsize=256)
def _parse(path: str, source: bytes) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(source, path)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        if b"\0" in source or "codec can't decode" in str(error):
            raise StepsealError(f"{path} is not UTF-8 text; save the file as UTF-8") from None
        line = getattr(error, "lineno", None) or 1
        raise StepsealError(f"{path}:{line}: SyntaxError: {getattr(error, 'msg', error)}") from None


def _statements(node: ast.AST, *, into_scopes: bool) -> Iterator[ast.AST]:
    for block in _BLOCKS:
        for child in getattr(node, block, ()):
            yield child
            if into_scopes or not isinstance(child, _SCOPES):
                yield from _statements(child, into_scopes=into_scopes)


@lru_cache(maxsize=256)
def imports_of(path: str, source: bytes) -> tuple[Import, ...]:
    """Every module that the file may import. `from a import b` may mean the module a.b."""
    try:
        tree = _parse(path, source)
    except StepsealError:
        return ()  # Whatever runs this file will report it.
    found = []
    for node in _statements(tree, into_scopes=True):
        if isinstance(node, ast.Import):
            found += [Import(0, tuple(alias.name.split("."))) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = tuple(node.module.split(".")) if node.module else ()
            found += [Import(node.level, (*module, alias.name)) for alias in node.names]
    return tuple(dict.fromkeys(found))


def imports_blender(path: str, source: bytes) -> bool:
    return path.endswith(".py") and any(
        item.level == 0 and item.parts[0] in _BLENDER_MODULES for item in imports_of(path, source)
    )


@lru_cache(maxsize=256)
def plain_tables(path: str, source: bytes) -> dict[str, Any]:
    """The names in `_PLAIN` that the kit sets. Shared between callers: don't change it."""
    tree = _parse(path, source)
    tables: dict[str, Any] = {}
    for node in _statements(tree, into_scopes=False):
        for name in _plain_names_changed(node):
            fits, example = _PLAIN[name]
            value = _literal(node, name) if node in tree.body and name not in tables else None
            if not fits(value):
                raise StepsealError(
                    f"{path}:{getattr(node, 'lineno', 1)}: {name} is read without running the "
                    f"kit; set it once, at the top level, to plain values such as {example}"
                )
            tables[name] = value
    return tables


def _targets(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Assign | ast.Delete):
        return node.targets
    if isinstance(node, ast.AugAssign) or (isinstance(node, ast.AnnAssign) and node.value):
        return [node.target]
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return [node.value.func]  # FILES.append(...)
    return []


def _plain_names_changed(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        names = [alias.asname or alias.name for alias in node.names]
    else:
        inner = (part for target in _targets(node) for part in ast.walk(target))
        names = [part.id for part in inner if isinstance(part, ast.Name)]
    return [name for name in names if name in _PLAIN]


def _literal(node: ast.AST, name: str) -> Any:
    if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
        return None
    if [getattr(target, "id", None) for target in _targets(node)] != [name]:
        return None
    try:
        return ast.literal_eval(node.value)
    except (ValueError, TypeError, RecursionError):
        return None


def checked_family(table: dict[Any, Any], kit_path: str) -> dict[str, Any]:
    """A kit's FAMILY table as plain JSON. Each key is a model's name or a base's.

    A root is `{"parts": {name: [triangles, digest]}}`, and a variant is
    `{"root": key, "adds": [names]}`.
    """
    members: dict[str, Any] = {}
    for name, member in table.items():
        if fault := _member_fault(name, member, table):
            raise StepsealError(
                f"{kit_path}: FAMILY[{name!r}] {fault}; `stepseal family MODEL` prints an entry"
            )
        if "parts" in member:
            members[name] = {"parts": {part: list(row) for part, row in member["parts"].items()}}
        else:
            members[name] = {"root": member["root"], "adds": list(member["adds"])}
    return members


def _member_fault(name: Any, member: Any, table: dict[Any, Any]) -> str | None:
    if not isinstance(name, str):
        return "must be keyed by the name of a model or a base"
    if isinstance(member, dict) and member.keys() == {"parts"}:
        return None if _is_root(member) else "must give each part as name: [triangles, digest]"
    if not isinstance(member, dict) or member.keys() != {"root", "adds"}:
        return 'must have "parts" if it is a root, or "root" and "adds" if it is a variant'
    root, adds = member["root"], member["adds"]
    if not isinstance(root, str) or not _is_root(table.get(root)):
        return f"names the root {root!r}, which is not a root in this table"
    if not isinstance(adds, list | tuple) or not all(isinstance(part, str) for part in adds):
        return "must list the names of the parts that it adds"
    if shared := [part for part in adds if part in table[root]["parts"]]:
        return f"adds {shared[0]}, which is a part of its root"
    return None


def _is_root(member: Any) -> bool:
    parts = member.get("parts") if isinstance(member, dict) else None
    return isinstance(parts, dict) and all(
        isinstance(part, str)
        and isinstance(row, list | tuple)
        and [type(cell) for cell in row] == [int, str]
        and 0 <= row[0] < 2**53
        for part, row in parts.items()
    )
