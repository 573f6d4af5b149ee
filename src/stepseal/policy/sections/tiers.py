"""The `tiers` section."""

from typing import Annotated, Any

from stepseal.policy.keys import Key, Positive, Requirement, Section, Text, Words
from stepseal.policy.looser import (
    changed_once_set,
    forbids_less,
    harmless,
    lost_path,
    raised,
)

EXAMPLE = Key("Leave it out once the project lists anything of its own.", harmless)


def _runs_less_often(before: Any, after: Any) -> bool:
    return bool(after) and (not before or lost_path(before, after))


class CheckEntry(Requirement, frozen=True):
    """A command that passes on exit 0."""

    run: Annotated[
        Words, Key("The program and its arguments, run in the project's root with no shell.")
    ]
    inputs: Annotated[
        tuple[Text, ...],
        Key(
            "Paths or patterns of the files that decide the result, from the project's root. "
            "Without them the check always runs.",
            _runs_less_often,
        ),
    ] = ()
    outputs: Annotated[
        tuple[Text, ...],
        Key(
            "Paths or patterns of files that it makes. It runs again when one is missing or has "
            "changed.",
            lost_path,
        ),
    ] = ()
    expect: Annotated[
        Text | None, Key("A regular expression that the output must hold.", changed_once_set)
    ] = None
    forbid: Annotated[
        Text | None, Key("A regular expression that the output must not hold.", forbids_less)
    ] = None
    timeout: Annotated[Positive, Key("The time limit in seconds.", raised)] = 3600
    env: Annotated[dict[str, str], Key("Environment variables, added to the inherited ones.")] = {}
    needs: Annotated[
        tuple[Text, ...], Key("Checks of this tier or a lower one that must pass first.", harmless)
    ] = ()
    alone: Annotated[bool, Key("Run while no other check does.", harmless)] = False
    example: Annotated[bool, EXAMPLE] = False
    hint: Annotated[
        Text | None, Key("Shown when the check fails, such as how to install its tool.", harmless)
    ] = None


_Checks = dict[str, CheckEntry]


class Tiers(Section, frozen=True):
    """Checks by tier. medium includes fast, and full includes medium."""

    fast: Annotated[_Checks, Key("The checks to run on every change, by name.")] = {}
    medium: Annotated[_Checks, Key("The checks that run once fast has passed, by name.")] = {}
    full: Annotated[_Checks, Key("The checks that run once medium has passed, by name.")] = {}

    def by_name(self) -> dict[str, _Checks]:
        """Each tier's own checks, the lowest tier first."""
        return {tier: getattr(self, tier) for tier in TIERS}


TIERS: tuple[str, ...] = Tiers.__struct_fields__
