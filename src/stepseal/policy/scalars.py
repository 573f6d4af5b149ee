"""Numbers and switches as people type them. A ValueError says why text isn't one."""

import math
import re
from typing import Any

LARGEST_WHOLE = 2**53 - 1
NULLS = ("", "~", "null", "Null", "NULL")

_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,_' \u00a0\u202f])\d{3}(\1\d{3})*(\.\d+)?", re.ASCII)
_DECIMAL = re.compile(r"[-+]?((0|[1-9]\d*(_\d+)*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def to_number(text: str, whole: bool) -> int | float:
    digits = text = text.strip()
    if grouped := _GROUPED.fullmatch(text):
        if not whole and re.fullmatch(r"[-+]?\d+,(?!000)\d{3}", text):
            raise ValueError(f"{text} could be read two ways; write it with no comma")
        digits = text.replace(grouped.group(1), "")
    if not _DECIMAL.fullmatch(digits):
        raise ValueError(f"expected a number such as {'2000' if whole else '1.5'}, got {text!r}")
    if whole and re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        raise ValueError(f"{text} could be read two ways; write it with no point")
    value = float(digits)
    if not math.isfinite(value) or (value.is_integer() and abs(value) > LARGEST_WHOLE):
        raise ValueError(f"{text[:40]} is too large; the most is {LARGEST_WHOLE}")
    if whole and not value.is_integer():
        raise ValueError(f"expected a whole number, got {text}")
    return int(value) if whole or digits.lstrip("+-").replace("_", "").isdigit() else value


def to_switch(text: str) -> bool:
    try:
        return _SWITCHES[text.lower()]
    except KeyError:
        raise ValueError(f"expected true or false, got {text!r}") from None


def to_any(text: str) -> Any:
    """Unquoted text where the schema gives no type. As in YAML 1.2, `no` and `007` stay text."""
    if text in NULLS:
        return None
    if text.lower() in ("true", "false"):
        return to_switch(text)
    if text.lower().lstrip("+-.") in ("nan", "inf", "infinity"):
        raise ValueError(f"{text} is not a finite number; give one, or quote the text")
    if _DECIMAL.fullmatch(text) or _GROUPED.fullmatch(text):
        return to_number(text, whole=False)
    return text
