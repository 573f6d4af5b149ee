"""The `workloads` section of pipeline.yaml."""

from stepseal.policy.schemas.terms import (
    Schema,
    list_of,
    named,
    number,
    section,
    switch,
    text,
    whole,
)

_WORD = {"type": "string"}
_NAME = {"type": "string", "minLength": 1}
_ENV = named("Environment variables to set.", _WORD)


def _command(about: str) -> Schema:
    return list_of(about, _WORD, minItems=1)


def _choices(about: str) -> Schema:
    return named(about, list_of("The values that it takes.", _WORD, minItems=1))


_TOOL = section(
    "A program whose version is recorded.",
    {
        "run": _command("The command that prints its version."),
        "version": text("The pin: 12 allows 12.2.0, and 4.3 allows 4.3.1. Any by default."),
    },
    required=["run"],
)

_CONTROL = section(
    "A planted fault that the harness must reject.",
    {
        "expect": text("A regular expression for the reason that the harness prints."),
        "env": _ENV,
        "run": _command("Another command; the workload's by default."),
    },
    required=["expect"],
)

_RANGE = section(
    "The values to draw from, both ends included.",
    {
        "min": number("The least."),
        "max": number("The most."),
        "decimals": whole("Digits after the point; 0 by default.") | {"maximum": 9},
    },
    required=["min", "max"],
)

_DRAW = section(
    "New cases that each run of the full tier draws.",
    {
        "count": whole("How many; 3 by default.", 1),
        "ranges": named("Environment variables to draw.", _RANGE),
    },
    required=["ranges"],
)

_ARM = section(
    "One side of a timed pair.",
    {
        "env": _ENV,
        "run": _command("Another command; the workload's by default."),
        "ref": text("A git ref: run the project as it was there."),
    },
)

_SPEED = section(
    "Two arms, timed in turn. With no bound, the pairs are recorded and not judged.",
    {
        "baseline": _ARM,
        "candidate": _ARM,
        "sizes": _choices("Environment variables; the bound must hold for each combination."),
        "pairs": whole("Pairs at each size; 5 by default.", 1) | {"maximum": 1000},
        "min_speedup": number("The least median of baseline / candidate.", exclusiveMinimum=0),
        "max_slowdown": number("The most median of candidate / baseline.", exclusiveMinimum=0),
        "same_results": switch("False if the arms' results are meant to differ."),
    },
    required=["baseline"],
)

WORKLOAD = section(
    "A command whose results are kept in a receipt.",
    {
        "run": _command("The harness. It writes one JSON object to $STEPSEAL_RESULTS."),
        "inputs": list_of("Patterns for the files that decide its results.", _NAME, minItems=1),
        "cases": _choices("Environment variables; each combination has its own results."),
        "vary": _choices("Environment variables that must not change the results."),
        "prepare": _command("Runs once, first: for example a compiler."),
        "env": _ENV,
        "timeout": number("Seconds for each run; 600 by default.", exclusiveMinimum=0),
        "expect": text("A regular expression that each run's output must hold."),
        "forbid": text("A regular expression that it must not."),
        "parallel": switch("True if several runs may go at once."),
        "tools": named("Programs that shape the results.", _TOOL),
        "controls": named("Negative controls.", _CONTROL),
        "draw": _DRAW,
        "captures": list_of("Pictures and films that it must leave in $STEPSEAL_CAPTURES.", _NAME),
        "capture_limit": whole("Bytes for each capture; 300,000 by default.", 1),
        "speed": named("Speed claims and cost pairs.", _SPEED),
    },
    required=["run", "inputs"],
)

WORKLOADS = named("Workloads to qualify, by name.", WORKLOAD)
