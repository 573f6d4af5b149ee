"""Small edits to pipeline.yaml's text. Its comments, layout, encoding and line ends stay."""

import json
from pathlib import Path
from typing import Any

import yaml

from stepseal.errors import UsageError
from stepseal.policy.load import parse_project
from stepseal.policy.project import Project
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import PIPELINE_FILE
from stepseal.storage.text import decode_text, encoding_of

Keys = tuple[str, ...]
_WIDE = 10_000  # so that no line is folded


class PolicyText:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._original = (root / PIPELINE_FILE).read_bytes()
        self._text = decode_text(self._original)

    def add(self, keys: Keys, more: dict[str, Any] | list[Any]) -> None:
        """Put entries at the end of the mapping or list at `keys`, which is made if need be."""
        if not more:
            return
        pair = self._find(keys) if keys else (None, self._tree())
        if pair is None:
            self.add(keys[:-1], {keys[-1]: more})
            return
        key, node = pair
        if key and (isinstance(node, yaml.ScalarNode) or not node.value):
            self._fill(key, node, more)
        elif node.flow_style:
            end = len(self._text[: node.end_mark.index - 1].rstrip())
            comma = "" if self._text[end - 1] == "," else ","
            self._splice(end, end, f"{comma} {json.dumps(more, ensure_ascii=False)[1:-1]}")
        else:
            is_mapping = isinstance(node, yaml.MappingNode)
            indent = (node.value[0][0] if is_mapping else node).start_mark.column
            end = self._end_of_block(node, indent) if keys else len(self._text)
            gap = "\n" * (not self._text[:end].endswith("\n")) + "\n" * (not keys)
            self._splice(end, end, gap + _block(more, indent))

    def set(self, keys: Keys, value: str) -> None:
        if (pair := self._find(keys)) is None:
            self.add(keys[:-1], {keys[-1]: value})
            return
        quoted = json.dumps(value, ensure_ascii=False)
        is_plain = pair[1].style is None and _block([value], 0) == f"[{value}]\n"
        self._splice(
            pair[1].start_mark.index, pair[1].end_mark.index, value if is_plain else quoted
        )

    def project(self) -> Project:
        """What the edited text describes."""
        try:
            return parse_project(self._root, self._bytes())
        except UsageError as error:
            raise UsageError(f"nothing was changed, since it would give: {error}") from None

    def save(self) -> None:
        write_bytes((self._root / PIPELINE_FILE).resolve(), self._bytes())

    def restore(self) -> None:
        write_bytes((self._root / PIPELINE_FILE).resolve(), self._original)

    def _bytes(self) -> bytes:
        line_end = "\r\n" if b"\r" in self._original else "\n"
        return self._text.replace("\n", line_end).encode(encoding_of(self._original))

    def _tree(self) -> Any:
        # The Python loader, since it counts characters. A tab is a space between JSON's tokens.
        return yaml.compose(self._text.replace("\t", " "), Loader=yaml.SafeLoader)

    def _find(self, keys: Keys) -> tuple[Any, Any] | None:
        pair = None, self._tree()
        for name in keys:
            pairs = pair[1].value if isinstance(pair[1], yaml.MappingNode) else ()
            found = next((each for each in pairs if each[0].value == name), None)
            if found is None:
                return None
            if found[1].start_mark.index < found[0].end_mark.index:
                place = ".".join(keys)
                raise UsageError(f"{PIPELINE_FILE}: {place} is an alias; write it out in full")
            pair = found
        return pair

    def _fill(self, key: Any, empty: Any, more: dict[str, Any] | list[Any]) -> None:
        """In place of nothing, null, {} or []."""
        start, end = empty.start_mark.index, empty.end_mark.index
        if self._tree().flow_style:
            self._splice(start, end, json.dumps(more, ensure_ascii=False))
            return
        line_end = (self._text + "\n").index("\n", end)
        lines = _block(more, key.start_mark.column + 2).removesuffix("\n")
        self._splice(line_end, line_end, f"\n{lines}")
        self._splice(len(self._text[:start].rstrip(" ")), end, "")

    def _end_of_block(self, node: Any, indent: int) -> int:
        """After its last line. Blank lines and outdented comments belong to what follows."""
        lines = self._text[: node.end_mark.index].splitlines(keepends=True)
        while (rest := lines[-1].lstrip()) == "" or (
            rest.startswith("#") and len(lines[-1]) - len(rest) < max(indent, 1)
        ):
            lines.pop()
        return sum(map(len, lines))

    def _splice(self, start: int, end: int, text: str) -> None:
        self._text = self._text[:start] + text + self._text[end:]


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _block(value: dict[str, Any] | list[Any], indent: int) -> str:
    """Innermost collections go on one line, as people write them."""
    is_flat = isinstance(value, dict) and all(isinstance(each, str) for each in value.values())
    text: str = yaml.dump(
        value,
        Dumper=_Dumper,
        default_flow_style=False if is_flat else None,
        sort_keys=False,
        allow_unicode=True,
        width=_WIDE,
    )
    return "".join(" " * indent + line for line in text.splitlines(keepends=True))
