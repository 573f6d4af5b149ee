"""The arithmetic and the verdict of timed pairs."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from stepseal.receipts.plan import claim_label

_DIGITS = 3  # timings seldom repeat more closely


def speedup(pairs: Sequence[Sequence[float]]) -> dict[str, float]:
    """Each pair gives its own ratio, so a drift in the machine's speed cancels out."""
    ratios = sorted(baseline / candidate for baseline, candidate in pairs)
    median = (ratios[(len(ratios) - 1) // 2] + ratios[len(ratios) // 2]) / 2
    return {"median": median, "least": ratios[0], "most": ratios[-1]}


def broken_bound(timing: Mapping[str, Any], bounds: Mapping[str, Any]) -> str | None:
    median = timing["speedup"]["median"]
    if median < bounds.get("min_speedup", 0):
        bound = bounds["min_speedup"]
        return f"{described(timing, _digits_apart(median, bound))}, short of the claimed {bound:g}"
    if "max_slowdown" in bounds and 1 / median > bounds["max_slowdown"]:
        bound = bounds["max_slowdown"]
        measured = described(timing, _digits_apart(1 / median, bound))
        return f"{measured}, past the allowed slowdown of {bound:g}"
    return None


def described(timing: Mapping[str, Any], digits: int = _DIGITS) -> str:
    median, least, most = (timing["speedup"][key] for key in ("median", "least", "most"))
    how = "as fast as"
    if median < 1:
        median, least, most, how = 1 / median, 1 / most, 1 / least, "as slow as"
    median, least, most = (rounded(ratio, digits) for ratio in (median, least, most))
    return (
        f"{claim_label(timing['claim'], timing['size'])}: {median} times {how} the baseline "
        f"({least} to {most} over {len(timing['pairs'])} pairs)"
    )


def rounded(ratio: float, digits: int = _DIGITS) -> str:
    """To significant digits, as in 1.50, 69.0 and 5,250."""
    return f"{Decimal(f'{ratio:.{digits - 1}e}'):,f}"


def _digits_apart(ratio: float, bound: float) -> int:
    """Enough that a near miss, such as 1.996 against 2, does not read as a hit."""
    apart = (n for n in range(_DIGITS, 17) if rounded(ratio, n) != rounded(bound, n))
    return next(apart, 17)
