"""The `release` section."""

from typing import Annotated, Literal

from stepseal.policy.keys import Key, Positive, Section
from stepseal.policy.looser import raised, switched_off, weaker


class ReleaseRules(Section, frozen=True):
    """What `stepseal release` demands."""

    level: Annotated[
        Literal["install", "game", "approved"],
        Key("The least level of every sealed model.", weaker("install", "game", "approved")),
    ] = "install"
    tier: Annotated[
        Literal["fast", "medium", "full"] | None,
        Key(
            "A tier that must be recorded on today's files.", weaker(None, "fast", "medium", "full")
        ),
    ] = None
    baked_meshes: Annotated[
        Literal["note", "fail"],
        Key(
            "fail refuses meshes saved in scenes and resources, but for those on the legacy list.",
            weaker("note", "fail"),
        ),
    ] = "note"
    signed: Annotated[
        bool, Key("Whether a release record counts only with a signature.", switched_off)
    ] = False
    start_timeout: Annotated[
        Positive, Key("Seconds that the exported game may take for its first frames.", raised)
    ] = 60
