"""Step 8: the model is valid glTF 2.0, all of its data decodes, and it draws something."""

from collections import Counter

from stepseal.gltf.validate import Issue, validate
from stepseal.gltf.validate.decoded import decoding_faults
from stepseal.rules import Finding
from stepseal.steps.job import Job, Outcome
from stepseal.wording import and_more

_MOST_LINES = 10
# The validator's warnings that ordinary exporters cause, and that change nothing in a game.
_NOTES = {
    "ACCESSOR_JOINTS_USED_ZERO_WEIGHT",
    "ANIMATION_CHANNEL_TARGET_NODE_SKIN",
    "BUFFER_GLB_CHUNK_TOO_BIG",
    "DATA_URI_GLB",
    "GLB_EXTRA_DATA",
    "IMAGE_FEATURES_UNSUPPORTED",
    "INVALID_EXTENSION_NAME_FORMAT",
    "KHR_MATERIALS_EMISSIVE_STRENGTH_ZERO_FACTOR",
    "MATERIAL_ALPHA_CUTOFF_INVALID_MODE",
    "MESH_PRIMITIVE_GENERATED_TANGENT_SPACE",
    "MULTIPLE_EXTENSIONS",
    "NODE_SKINNED_MESH_LOCAL_TRANSFORMS",
    "NODE_SKINNED_MESH_NON_ROOT",
    "UNEXPECTED_PROPERTY",
}


def run(job: Job) -> Outcome:
    report = validate(job.bundle)
    errors = report.errors or report.blockers or decoding_faults(job.bundle)
    return Outcome(
        numbers={"errors": len(errors), "warnings": len(report.warnings)},
        failures=_lines(errors),
        findings=[
            Finding(rule, line)
            for rule, is_note in (("validator", False), ("validator_notes", True))
            for line in _lines([w for w in report.warnings if (w.code in _NOTES) == is_note])
        ],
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
