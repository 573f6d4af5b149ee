"""A generated model's spec: which kit builds it, and with what values."""

from stepseal.policy.schemas.terms import section, text, whole

SPEC = section(
    "A generated model's spec.",
    {
        "$schema": {"type": "string", "description": "For editors; it shapes nothing."},
        "format": {"type": "integer", "const": 1, "description": "The version of this format."},
        "generator": text("The kit's file name, without .py."),
        "schema": whole("The kit's SCHEMA_VERSION that the values were chosen for.", 1),
        "name": {"type": "string", "description": "A name for people; it shapes nothing."},
        "note": {"type": "string", "description": "A note for people; it shapes nothing."},
        "date": {"type": "string", "description": "When it was saved; it shapes nothing."},
        "base": text("The kit's base that gives all other values; its first by default."),
        "values": {"type": "object", "description": "Knob keys, such as size.0, and their values."},
    },
    ["format", "generator"],
)
