"""The arithmetic and the verdict of timed pairs."""

from collections.abc import Mapping, Sequence
from typing import Any

from stepseal.qualify.receipts.plan import claim_label


def speedup(pairs: Sequence[Sequence[float]]) -> dict[str, float]:
    """Each pair gives its own ratio, so a drift in the machine's speed cancels out."""
    ratios = sorted(baseline / candidate for baseline, candidate in pairs)
    median = (ratios[(len(ratios) - 1) // 2] + ratios[len(ratios) // 2]) / 2
    return {"median": median, "least": ratios[0], "most": ratios[-1]}


def broken_bound(timing: Mapping[str, Any], bounds: Mapping[str, Any]) -> str | None:
    median = timing["speedup"]["median"]
    if median < bounds.get("min_speedup", 0):
        return f"{described(timing)}, short of the claimed {bounds['min_speedup']:g}"
    if "max_slowdown" in bounds and 1 / median > bounds["max_slowdown"]:
        return f"{described(timing)}, past the allowed slowdown of {bounds['max_slowdown']:g}"
    return None


def described(timing: Mapping[str, Any]) -> str:
    median, least, most = (timing["speedup"][key] for key in ("median", "least", "most"))
    how = "as fast as"
    if median < 1:
        median, least, most, how = 1 / median, 1 / most, 1 / least, "as slow as"
    return (
        f"{claim_label(timing['claim'], timing['size'])}: {median:,.3f} times {how} the baseline "
        f"({least:,.3f} to {most:,.3f} over {len(timing['pairs'])} pairs)"
    )
