"""The form of a kit's FAMILY table.

Each key is a model's name or a base's. A root is `{"parts": {name: [triangles, digest]}}`, and a
variant is `{"root": key, "adds": [names]}`.
"""

from typing import Any

from stepseal.errors import StepsealError


def checked_family(table: dict[Any, Any], kit_path: str) -> dict[str, Any]:
    """The table as plain JSON."""
    members: dict[str, Any] = {}
    for name, member in table.items():
        if fault := _fault(name, member, table):
            raise StepsealError(
                f"{kit_path}: FAMILY[{name!r}] {fault}; `stepseal family MODEL` prints an entry"
            )
        if "parts" in member:
            members[name] = {"parts": {part: list(row) for part, row in member["parts"].items()}}
        else:
            members[name] = {"root": member["root"], "adds": list(member["adds"])}
    return members


def _fault(name: Any, member: Any, table: dict[Any, Any]) -> str | None:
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
