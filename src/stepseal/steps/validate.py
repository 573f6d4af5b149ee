"""Step 8: the model is valid glTF 2.0, all of its data decodes, and it draws something."""

from collections import Counter

from stepseal.gltf.validate import Issue, validate
from stepseal.gltf.validate.decoded import decoding_faults
from stepseal.rules import Finding
from stepseal.steps.job import Job, Outcome
from stepseal.wording import and_more

_MOST_LINES = 10


def run(job: Job) -> Outcome:
    report = validate(job.bundle)
    errors = report.errors or report.blockers or decoding_faults(job.bundle)
    return Outcome(
        numbers={"errors": len(errors), "warnings": len(report.warnings)},
        failures=_lines(errors),
        findings=[Finding("validator", line) for line in _lines(report.warnings)],
    )


def _lines(issues: list[Issue]) -> list[str]:
    """A line for each code, showing its first case."""
    counts = Counter(issue.code for issue in issues)
    firsts = {issue.code: issue for issue in reversed(issues)}
    lines = [
        f"{firsts[code]}" + (f" ({and_more(count - 1)} like it)" if count > 1 else "")
        for code, count in counts.items()
    ]
    if len(lines) > _MOST_LINES:
        rest = ", ".join(list(counts)[_MOST_LINES - 1 :])
        lines[_MOST_LINES - 1 :] = [f"{rest}: `stepseal inspect` explains these"]
    return lines
