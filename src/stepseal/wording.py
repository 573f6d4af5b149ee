"""Counts, lists and suggestions, worded the same in every message."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def and_more(count: int) -> str:
    return f"and {count:,} more"


def shortened(items: Iterable[str], most: int) -> list[str]:
    """The first `most` items, then one that says how many are left out."""
    listed = list(items)
    return listed if len(listed) <= most else [*listed[:most], and_more(len(listed) - most)]


def listing(items: Iterable[str], most: int = 5) -> str:
    """Such as "a, b and 3 more"."""
    shown = shortened(items, most)
    return " ".join([", ".join(shown[:most]), *shown[most:]])


def suggestion(word: str, known: Iterable[str]) -> str:
    """The fix for a misspelt word."""
    from difflib import get_close_matches

    options = {option.lower(): option for option in known}
    if close := get_close_matches(word.lower(), options, n=1):
        return f"did you mean {options[close[0]]}?"
    return f"choose from {listing(options.values(), 16)}" if options else "there are none yet"
