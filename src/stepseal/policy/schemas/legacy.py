"""The schema of the legacy list, stepseal.legacy.json."""

from stepseal.policy.schemas.terms import either, named, section, text

_DIGEST = {"type": "string", "pattern": "^[0-9a-f]{64}$"}

_MODEL = section(
    "A model that was in the game before the gate was.",
    {
        "files": named(
            "The model and all that it references, by path from the project's root.",
            either("Its SHA-256, or null if it was missing.", _DIGEST, {"type": "null"}),
        ),
        "shape": text("A signature of its shape, by which lookalikes are found."),
    },
    ["files"],
)

LEGACY = section(
    "The models that `stepseal audit` lets stand without a record, while they are unchanged.",
    {
        "format": {"type": "integer", "const": 1},
        "models": named("By path from the project's root.", _MODEL),
    },
    ["format", "models"],
)
