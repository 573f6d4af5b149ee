"""The `cache` section of pipeline.yaml."""

from stepseal.policy.schemas.terms import either, number, section, switch, text

_AT = text("A folder, from the project's root, or an fsspec URL. STEPSEAL_CACHE overrides it.")

CACHE = either(
    "A cache of built files that is shared with teammates and CI.",
    _AT,
    section(
        "The cache's place, and how it is used.",
        {
            "at": _AT,
            "read_only": switch("Take files from it, and add none."),
            "timeout": number("Seconds that one file may take; 60 by default.", exclusiveMinimum=0),
        },
    ),
)
