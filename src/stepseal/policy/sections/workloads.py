"""The `workloads` section."""

from typing import Annotated

from msgspec import Meta

from stepseal.policy.keys import Key, Positive, PositiveInt, Requirement, Section, Text, Words
from stepseal.policy.looser import (
    ANY,
    changed,
    changed_once_set,
    forbids_less,
    harmless,
    lost,
    lost_path,
    lowered,
    raised,
    switched_on,
    unpinned,
)

_Env = Annotated[dict[str, str], Key("Environment variables to set.")]
_OtherCommand = Annotated[Words | None, Key("Another command; the workload's by default.")]
_Choices = dict[str, Words]  # the values that each environment variable takes
_LOST_CHOICE = {ANY: lost}


class Tool(Requirement, frozen=True):
    """A program whose version is recorded."""

    run: Annotated[Words, Key("The command that prints its version.")]
    version: Annotated[
        Text | None,
        Key("The pin: 12 allows 12.2.0, and 4.3 allows 4.3.1. Any by default.", unpinned),
    ] = None


class Control(Requirement, frozen=True):
    """A planted fault that the harness must reject."""

    expect: Annotated[Text, Key("A regular expression for the reason that the harness prints.")]
    env: _Env = {}
    run: _OtherCommand = None


class DrawRange(Requirement, frozen=True):
    """The values to draw from, both ends included."""

    min: Annotated[float, Key("The least.", raised)]
    max: Annotated[float, Key("The most.", lowered)]
    decimals: Annotated[int, Meta(ge=0, le=9), Key("Digits after the point, if any.", lowered)] = 0


class Draw(Requirement, frozen=True):
    """New cases that each run of the full tier draws."""

    ranges: Annotated[dict[str, DrawRange], Key("Environment variables to draw.")]
    count: Annotated[PositiveInt, Key("How many.", lowered)] = 3


class Arm(Section, frozen=True):
    """One side of a timed pair."""

    env: _Env = {}
    run: _OtherCommand = None
    ref: Annotated[Text | None, Key("A git ref: run the project as it was there.")] = None


def _may_differ(before: bool | None, after: bool | None) -> bool:
    return before is not False and after is not True


class SpeedClaim(Requirement, frozen=True):
    """Two arms, timed in turn. With no bound, the pairs are recorded and not judged."""

    baseline: Annotated[Arm, Key(looser=changed)]
    candidate: Annotated[Arm, Key(looser=changed)] = Arm()
    sizes: Annotated[
        _Choices,
        Key("Environment variables; the bound must hold for each combination.", _LOST_CHOICE),
    ] = {}
    pairs: Annotated[int, Meta(ge=1, le=1000), Key("Pairs at each size.", lowered)] = 5
    min_speedup: Annotated[
        Positive | None, Key("The least median of baseline / candidate.", lowered)
    ] = None
    max_slowdown: Annotated[
        Positive | None, Key("The most median of candidate / baseline.", raised)
    ] = None
    same_results: Annotated[
        bool | None, Key("False if the arms' results are meant to differ.", _may_differ)
    ] = None


class WorkloadEntry(Requirement, frozen=True):
    """A command whose results are kept in a receipt."""

    run: Annotated[Words, Key("The harness. It writes one JSON object to $STEPSEAL_RESULTS.")]
    inputs: Annotated[
        tuple[Text, ...],
        Meta(min_length=1),
        Key("Patterns for the files that decide its results.", lost_path),
    ]
    cases: Annotated[
        _Choices, Key("Environment variables; each combination has its own results.", _LOST_CHOICE)
    ] = {}
    vary: Annotated[
        _Choices, Key("Environment variables that must not change the results.", _LOST_CHOICE)
    ] = {}
    prepare: Annotated[Words | None, Key("Runs once, first: for example a compiler.")] = None
    env: _Env = {}
    timeout: Annotated[Positive, Key("Seconds for each run.", raised)] = 600
    expect: Annotated[
        Text | None, Key("A regular expression that each run's output must hold.", changed_once_set)
    ] = None
    forbid: Annotated[
        Text | None, Key("A regular expression that no run's output may hold.", forbids_less)
    ] = None
    allow_script_errors: Annotated[
        bool, Key("True if a run of Godot may print SCRIPT ERROR.", switched_on)
    ] = False
    parallel: Annotated[bool, Key("True if several runs may go at once.", harmless)] = False
    tools: Annotated[dict[str, Tool], Key("Programs that shape the results.")] = {}
    controls: Annotated[dict[str, Control], Key("Negative controls.")] = {}
    draw: Draw | None = None
    captures: Annotated[
        tuple[Text, ...], Key("Pictures and films that it must leave in $STEPSEAL_CAPTURES.", lost)
    ] = ()
    capture_limit: Annotated[PositiveInt, Key("Bytes for each capture.", raised)] = 300_000
    speed: Annotated[dict[str, SpeedClaim], Key("Speed claims and cost pairs.")] = {}
