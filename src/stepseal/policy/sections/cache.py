"""The `cache` section."""

from typing import Annotated

from stepseal.policy.keys import Key, Positive, Section, Text


class Cache(Section, frozen=True):
    """The cache's place, and how it is used."""

    at: Annotated[
        Text | None,
        Key("A folder, from the project's root, or an fsspec URL. STEPSEAL_CACHE overrides it."),
    ] = None
    read_only: Annotated[bool, Key("Take files from it, and add none.")] = False
    timeout: Annotated[Positive, Key("Seconds that one file may take.")] = 60
