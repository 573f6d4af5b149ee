"""The `tiers` and `guard` sections of pipeline.yaml."""

from stepseal.policy.schemas.terms import list_of, named, number, section, switch, text

_CHECK = section(
    "A command that passes on exit 0.",
    {
        "run": list_of(
            "The program and its arguments, run in the project's root with no shell.",
            {"type": "string"},
            minItems=1,
        ),
        "inputs": list_of(
            "The files that decide the result. Without them the check always runs.",
            text("A path or pattern, from the project's root."),
        ),
        "outputs": list_of(
            "Files that it makes. It runs again when one is missing or has changed.",
            text("A path or pattern, from the project's root."),
        ),
        "expect": text("A regular expression that the output must hold."),
        "forbid": text("A regular expression that the output must not hold."),
        "timeout": number("The time limit in seconds; 3600 by default.", exclusiveMinimum=0),
        "env": named("Environment variables, added to the inherited ones.", {"type": "string"}),
        "needs": list_of(
            "Checks of this tier or a lower one that must pass first.", text("A check's name.")
        ),
        "alone": switch("Run while no other check does."),
        "example": switch("Leave it out once the project lists anything of its own."),
        "hint": text("Shown when the check fails, such as how to install its tool."),
    },
    required=["run"],
)

TIERS = section(
    "Checks by tier. medium includes fast, and full includes medium.",
    {
        "fast": named("The checks to run on every change, by name.", _CHECK),
        "medium": named("The checks that run once fast has passed, by name.", _CHECK),
        "full": named("The checks that run once medium has passed, by name.", _CHECK),
    },
)

GUARD = list_of(
    "Folders that no run may change. By default, Godot's user folders.",
    text("A folder. It may start with ~ and hold $VARIABLES."),
)
