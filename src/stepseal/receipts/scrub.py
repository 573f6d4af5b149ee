"""Keeps this machine's paths and names out of evidence, which is committed."""

import contextlib
import getpass
import os
import platform
import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

# These identify nobody, and are common words in logs.
_ANONYMOUS = {"", "root", "user", "localhost"}


class Scrubber:
    def __init__(self, places: Mapping[Path, str]) -> None:
        """`places` gives the stand-in for each folder of the project's."""
        self._own = _Replacer(_spellings(places))
        machine = {
            Path(tempfile.gettempdir()): "<temp>",
            Path(sys.base_prefix): "<python>",
            Path(sys.prefix): "<python>",
            Path(os.path.expanduser("~")): "<home>",
        }
        machine.pop(Path("/usr"), None)
        self._all = _Replacer(_names() | _spellings(machine) | _spellings(places))

    def result(self, text: str) -> str:
        """Results are compared across machines, so only what is surely a local path may change."""
        return self._own(text)

    def log(self, text: str) -> str:
        return self._all(text)


class _Replacer:
    def __init__(self, stand_ins: Mapping[str, str]) -> None:
        self._stand_ins = stand_ins
        longest_first = sorted(stand_ins, key=len, reverse=True)
        # A path may follow a flag, as in -I/home/name; a bare name must be a whole word.
        forms = (
            (r"(?:(?<![\w.])|(?<=-[A-Za-z])|(?<=[\d\[]m))" if text[0] == "/" else r"(?<!\w)")
            + re.escape(text)
            for text in longest_first
        )
        self._pattern = re.compile(rf"(?:{'|'.join(forms) or '(?!)'})(?!\w)")

    def __call__(self, text: str) -> str:
        if not any(known in text for known in self._stand_ins):
            return text
        return self._pattern.sub(lambda found: self._stand_ins[found[0]], text)


def _spellings(places: Mapping[Path, str]) -> dict[str, str]:
    return {
        spelling: stand_in
        for place, stand_in in places.items()
        if place.is_absolute() and place != place.parent
        for path in (place, place.resolve())
        for spelling in (str(path), path.as_posix(), str(path).replace("\\", "\\\\"))
    }


def _names() -> dict[str, str]:
    host = platform.node()
    names = {host: "<host>", host.partition(".")[0]: "<host>"}
    with contextlib.suppress(OSError, KeyError, ImportError):
        names[getpass.getuser()] = "<user>"
    return {name: stand_in for name, stand_in in names.items() if name not in _ANONYMOUS}
