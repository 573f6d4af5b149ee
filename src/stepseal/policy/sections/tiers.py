"""The `tiers` section."""

from typing import Annotated, Any, Literal

from stepseal.policy.keys import Key, Positive, Requirement, Section, Text, Words
from stepseal.policy.looser import (
    changed_once_set,
    forbids_less,
    harmless,
    lost,
    lost_path,
    raised,
    switched_on,
)

EXAMPLE = Key("Leave it out once the project lists anything of its own.", switched_on)


def _runs_less_often(before: Any, after: Any) -> bool:
    return bool(after) and (not before or lost_path(before, after))


class CheckEntry(Requirement, frozen=True):
    """A command that passes on exit 0."""

    run: Annotated[
        Words | None,
        Key("The program and its arguments, run in the project's root with no shell."),
    ] = None
    uses: Annotated[
        Literal["godot-import", "godot-scripts", "gut", "gdunit4"] | None,
        Key("A ready check for a Godot 4 game, in place of `run`."),
    ] = None
    args: Annotated[tuple[str, ...], Key("More arguments for `uses: gut` or `gdunit4`.")] = ()
    junit: Annotated[
        Text | None,
        Key(
            "The JUnit XML file that it writes, or a pattern. A failed test, or no test, fails it.",
            changed_once_set,
        ),
    ] = None
    allow_script_errors: Annotated[
        bool, Key("True if Godot may print SCRIPT ERROR.", switched_on)
    ] = False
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
        tuple[Text, ...], Key("Checks of this tier or a lower one that must pass first.", lost)
    ] = ()
    alone: Annotated[bool, Key("Run while no other check does.", harmless)] = False
    example: Annotated[bool, EXAMPLE] = False
    hint: Annotated[
        Text | None, Key("Shown when the check fails, such as how to install its tool.", harmless)
    ] = None

    def fault(self) -> str | None:
        """What the schema can't say."""
        if not (self.run or self.uses):
            return "run is missing; add the program and its arguments, or a ready check in `uses`"
        if self.uses and (self.run or self.junit):
            return f"has both `uses` and `{'run' if self.run else 'junit'}`; keep one"
        if self.args and self.uses not in ("gut", "gdunit4"):
            return "`args` is for `uses: gut` and `uses: gdunit4`; remove it"
        return None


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
