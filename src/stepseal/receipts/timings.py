"""The arithmetic and the verdict of timed pairs."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from stepseal.receipts.plan import Claim

if TYPE_CHECKING:
    from stepseal.receipts.receipt import Timing

_DIGITS = 3  # timings seldom repeat more closely


def speedup(pairs: Sequence[Sequence[float]]) -> tuple[float, float, float]:
    """Median, least and most. Each pair gives its own ratio, so a machine's drift cancels out."""
    ratios = sorted(baseline / candidate for baseline, candidate in pairs)
    median = (ratios[(len(ratios) - 1) // 2] + ratios[len(ratios) // 2]) / 2
    return median, ratios[0], ratios[-1]


def broken_bound(timing: "Timing", claim: Claim) -> str | None:
    median = timing.speedup.median
    if (bound := claim.entry.min_speedup) and median < bound:
        return f"{described(timing, _digits_apart(median, bound))}, short of the claimed {bound:g}"
    if (bound := claim.entry.max_slowdown) and 1 / median > bound:
        measured = described(timing, _digits_apart(1 / median, bound))
        return f"{measured}, past the allowed slowdown of {bound:g}"
    return None


def described(timing: "Timing", digits: int = _DIGITS) -> str:
    median, least, most = timing.speedup.median, timing.speedup.least, timing.speedup.most
    how = "as fast as"
    if median < 1:
        median, least, most, how = 1 / median, 1 / most, 1 / least, "as slow as"
    middle, low, high = (rounded(ratio, digits) for ratio in (median, least, most))
    return (
        f"{timing.label}: {middle} times {how} the baseline "
        f"({low} to {high} over {len(timing.pairs)} pairs)"
    )


def caveat(timing: "Timing") -> str | None:
    """Why the ratio may say nothing about the code."""
    if timing.same_code:
        return (
            "both arms are the same code, so this measures only noise; "
            "for the merge base, give a ref such as `main...`"
        )
    if len(timing.pairs) > 1 and timing.speedup.least <= 1 <= timing.speedup.most:
        return "the difference is within the pairs' own spread"
    return None


def with_caveat(timing: "Timing") -> str:
    return "; ".join(filter(None, (described(timing), caveat(timing))))


def rounded(ratio: float, digits: int = _DIGITS) -> str:
    """To significant digits, as in 1.50, 69.0 and 5,250."""
    return f"{Decimal(f'{ratio:.{digits - 1}e}'):,f}"


def _digits_apart(ratio: float, bound: float) -> int:
    """Enough that a near miss, such as 1.996 against 2, does not read as a hit."""
    apart = (n for n in range(_DIGITS, 17) if rounded(ratio, n) != rounded(bound, n))
    return next(apart, 17)
