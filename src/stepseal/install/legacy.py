"""Now in `pipeline.game.legacy`."""

from stepseal.pipeline.game.legacy import (
    FORMAT,
    Legacy,
    LegacyList,
    has_legacy_list,
    parse_legacy,
    read_legacy,
    strike_off,
    write_legacy,
)

__all__ = [
    "FORMAT",
    "Legacy",
    "LegacyList",
    "has_legacy_list",
    "parse_legacy",
    "read_legacy",
    "strike_off",
    "write_legacy",
]
