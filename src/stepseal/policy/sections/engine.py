"""The `engine` section."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from stepseal.policy.keys import Key, Positive, Section, Shorthand, Text
from stepseal.policy.looser import harmless, is_looser, raised, rules_of, unpinned


class Engine(Section, frozen=True):
    """Step 15: what imports each model. It can also draw steps 13 and 17."""

    kind: Annotated[
        Literal["builtin", "godot"], Key("builtin needs no engine installed.", required=True)
    ] = "builtin"
    command: Annotated[
        tuple[Text, ...],
        Meta(min_length=1),
        Key(
            "How to start Godot: a program's name or path, or a list with its first arguments.",
            shorthand=Shorthand(Text, lambda program: [program]),
        ),
    ] = ("godot",)
    version: Annotated[
        Text | None, Key("What the engine's version must start with, such as 4.3.", unpinned)
    ] = None
    timeout: Annotated[Positive, Key("Seconds that one start of the engine may take.", raised)] = (
        600
    )
    sheets: Annotated[bool, Key("Whether Godot 4 draws the sheets and films.", harmless)] = False
    scene: Annotated[
        Text | None,
        Key("The res:// path of a scene in whose light Godot draws them.", harmless),
    ] = None


def weaker_engine(before: Any, after: Any) -> bool:
    """Nothing is weaker than the built-in engine."""
    return before.get("kind", "builtin") != "builtin" and is_looser(before, after, rules_of(Engine))
