"""Phrases that the page and the Markdown summary share."""

from collections import defaultdict

from stepseal.gate.status import StepStatus
from stepseal.gate.verdict import Verdict
from stepseal.pipeline.names import step_label
from stepseal.receipts.timings import rounded
from stepseal.receipts.viewing import Pairs


def refusal_lines(verdict: Verdict) -> list[tuple[str, str]]:
    """(steps, reason). One cause often stales many steps, and is said once."""
    steps = defaultdict(list)
    for refusal in verdict.refusals:
        steps[refusal.reason].append(refusal.step)
    return [(_steps(numbers), reason) for reason, numbers in steps.items()]


def caveats(step: StepStatus) -> list[str]:
    return ["agent"] * bool(step.agent) + ["signed" if step.signed else "unsigned"]


def speed_line(pairs: Pairs) -> str:
    median, least, most = (rounded(pairs.speedup[key]) for key in ("median", "least", "most"))
    claims = [
        f"; claimed at least {pairs.min_speedup:g}" if pairs.min_speedup else "",
        f"; claimed a slowdown of at most {pairs.max_slowdown:g}" if pairs.max_slowdown else "",
    ]
    spread = f"{least} to {most} over {len(pairs.seconds)} pairs"
    return f"median speed-up {median} ({spread}){''.join(claims)}"


def _steps(numbers: list[int]) -> str:
    if len(numbers) <= 3:
        return ", ".join(map(step_label, numbers))
    if numbers == list(range(numbers[0], numbers[-1] + 1)):
        return f"steps {numbers[0]} to {numbers[-1]}"
    return f"steps {', '.join(map(str, numbers))}"
