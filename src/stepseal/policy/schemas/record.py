"""A model's record and its manifest. These describe the files; records/ reads them."""

from stepseal.pipeline.names import STEP_NAMES
from stepseal.policy.schemas.terms import Schema, list_of, named, one_of, switch, text, whole

_DIGEST = {"type": "string", "pattern": "^[0-9a-f]{64}$"}
_FILES = named("SHA-256 by path, relative to the record.", _DIGEST)
_FORMAT = {"type": "integer", "const": 1}
_DATE = {"type": "string", "pattern": r"^\d{4}-\d\d-\d\d$", "description": "In UTC."}


def _holding(about: str, required: dict[str, Schema], **optional: Schema) -> Schema:
    """A later release may add keys."""
    keys = required | optional
    return {"type": "object", "description": about, "properties": keys, "required": list(required)}


def _free(about: str) -> Schema:
    return {"type": "object", "description": about}


_ENTRY = _holding(
    "What one step found.",
    {
        "number": whole("The step.", 1) | {"maximum": len(STEP_NAMES)},
        "name": one_of("The step's name.", *STEP_NAMES),
        "status": one_of("A step not yet done has no entry.", "passed", "failed", "does_not_apply"),
        "subject": _DIGEST,
        "tool": _holding(
            "What ran the step.",
            {"name": text("For people."), "hash": _DIGEST},
            outside=named("The version of each outside tool.", {"type": "string"}),
        ),
        "inputs": named("What it read.", _DIGEST),
        "policy": _free("The slice of pipeline.yaml that it read."),
        "numbers": _free("What it measured."),
        "date": _DATE,
        "digest": _DIGEST | {"description": "Of the rest of the entry, as RFC 8785 writes it."},
    },
    reason=text("Why it failed, or doesn't apply."),
    warnings=list_of("What it let pass.", {"type": "string"}),
    made=_FILES,
    entry=text("The model's own key in `made`."),
    by=text("Who looked."),
    agent=switch("Whether that was an agent."),
    signature=text("Theirs, made by ssh-keygen -Y."),
    note=text("What they saw."),
    words=text("The owner's words of approval."),
)

RECORD = _holding(
    "A model's record, <name>.pipeline.json.",
    {
        "format": _FORMAT,
        "model": text("The model's name."),
        "files": _FILES,
        "subject": _DIGEST | {"description": "Of `files`, as RFC 8785 writes it."},
        "manifest": {
            "type": "string",
            "pattern": "^([0-9a-f]{64})?$",
            "description": "Of the manifest without its date and generator hash; empty if unbuilt.",
        },
        "steps": list_of("In the order of their numbers.", _ENTRY),
    },
    drawn=list_of("The pictures that were drawn for steps 13 and 14.", _ENTRY),
)

_PART = _holding("A file beside the model.", {"file": text("Its path."), "triangles": whole("")})
_TEXT_OR_NULL = {"type": ["string", "null"]}

MANIFEST = _holding(
    "What the game may read about a model, <name>.manifest.json.",
    {
        "format": _FORMAT,
        "name": text("The model's name."),
        "class": text("Its class."),
        "kind": text("Its class's kind."),
        "brief": text("What it is for."),
        "author": _TEXT_OR_NULL,
        "licence": _TEXT_OR_NULL,
        "replaces": _free("As in pipeline.yaml."),
        "file": text("The model's path, relative to the manifest."),
        "triangles": {"type": ["integer", "null"], "description": "Stored or drawn, if more."},
        "bounds": {"type": ["object", "null"], "description": "`min` and `max`, in metres."},
        "sockets": _free("The node that provides each socket of the class."),
        "fields": _free("The game's own data."),
        "lods": list_of("The levels of detail, finest first.", _PART),
        "collision": _PART,
        "generator": {"type": ["object", "null"], "description": "The kit's `name` and `hash`."},
        "date": _DATE,
    },
)
