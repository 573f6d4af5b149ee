"""evidence/<workload>.receipt.json."""

from stepseal.policy.json_schema import schema_of
from stepseal.policy.schemas.terms import Schema, list_of, named, section, text, whole
from stepseal.policy.sections.workloads import WorkloadEntry

_DIGEST = {"type": "string", "minLength": 64, "description": "SHA-256, in hexadecimal."}
_VARIABLES = named("Environment variables.", {"type": "string"})
_VALUES = {"type": "object", "description": "The harness's object. A large one is in the trace."}
_POSITIVE = {"type": "number", "exclusiveMinimum": 0}


def _record(about: str, keys: dict[str, Schema], **optional: Schema) -> Schema:
    return section(about, keys | optional, required=list(keys))


_INPUTS = _record(
    "What must be the same for the receipt to be current.",
    {
        "files": named("By path. In text files, CRLF is read as LF.", _DIGEST),
        "parameters": schema_of(WorkloadEntry),
    },
)

_CASE = _record(
    "What a case gave under every setting.", {"case": _VARIABLES, "digest": _DIGEST}, values=_VALUES
)

_ARM = _record(
    "What an arm gave in every pair.",
    {
        "claim": text("Its name under `speed`."),
        "size": _VARIABLES,
        "arm": text("baseline or candidate."),
        "digest": _DIGEST,
    },
    values=_VALUES,
)

_RESULTS = _record(
    "What must be the same for it to be reproduced.",
    {
        "cases": list_of("One entry a case.", _CASE),
        "arms": list_of("One entry a timed arm and size.", _ARM),
        "controls": list_of("The negative controls that were rejected.", {"type": "string"}),
    },
)

_PAIRS = _record(
    "The timed pairs at one size.",
    {
        "claim": text("Its name under `speed`."),
        "size": _VARIABLES,
        "clock": text("harness, if it reported its own seconds; else process."),
        "pairs": list_of(
            "In the order run.",
            list_of("Seconds: baseline, candidate.", _POSITIVE, minItems=2, maxItems=2),
            minItems=1,
        ),
        "speedup": _record(
            "Of baseline / candidate, over the pairs.",
            {"median": _POSITIVE, "least": _POSITIVE, "most": _POSITIVE},
        ),
    },
    commits=named("The commit that each arm with a git ref ran.", {"type": "string"}),
)

_MEASURED = _record(
    "What a run wrote to $STEPSEAL_MEASUREMENTS.",
    {"run": text("Which run."), "digest": _DIGEST},
    values=_VALUES,
)

_CAPTURE = _record(
    "A picture or film in the trace.",
    {
        "digest": _DIGEST,
        "bytes": whole("Its size."),
        "media_type": text("Such as image/png."),
        "width": whole("Pixels."),
        "height": whole("Pixels."),
        "frames": whole("1 for a still picture."),
    },
)

_CONTEXT = _record(
    "Where and when. Reported, never compared.",
    {
        "date": text("UTC."),
        "host": _record(
            "The kind of machine.",
            {
                "system": {"type": "string"},
                "machine": {"type": "string"},
                "cpu": {"type": "string"},
                "cores": whole("Logical cores."),
            },
        ),
        "tools": named("The version of each declared tool.", {"type": "string"}),
    },
    commit=text("The commit that was checked out; the inputs may have been ahead of it."),
)

RECEIPT = _record(
    "Proof that a workload ran on these inputs and gave these results.",
    {
        "format": {"type": "integer", "const": 1},
        "workload": text("Its name in pipeline.yaml."),
        "inputs": _INPUTS,
        "results": _RESULTS,
        "measurements": _record(
            "What differs from run to run.",
            {
                "speed": list_of("One entry a claim and size.", _PAIRS),
                "runs": list_of("One entry a run that measured something.", _MEASURED),
            },
        ),
        "captures": named("By file name.", _CAPTURE),
        "context": _CONTEXT,
        "trace": _record("The archive beside it.", {"digest": _DIGEST, "bytes": whole("Size.")}),
        "digest": _DIGEST | {"description": "SHA-256 of all the rest, as RFC 8785 writes it."},
    },
)
