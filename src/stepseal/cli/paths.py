"""Arguments that name files."""

import glob
import os
import sys

import click

_SHELL_EXPANDS = sys.platform != "win32"


def expand_stars(
    context: click.Context, parameter: click.Parameter, words: tuple[str, ...]
) -> tuple[object, ...]:
    """Windows shells leave `art/*.glb` to the program.

    click can expand every argument, but would then rewrite notes and commands too.
    """
    if _SHELL_EXPANDS:
        return words
    found = (path for word in words for path in _matches(os.fspath(word)))
    return tuple(parameter.type(path, parameter, context) for path in found)


def _matches(word: str) -> list[str]:
    # Square brackets are plain letters in a Windows name.
    pattern = word.replace("[", "[[]")
    has_stars = "*" in word or "?" in word
    return (has_stars and sorted(glob.glob(pattern, recursive=True))) or [word]
