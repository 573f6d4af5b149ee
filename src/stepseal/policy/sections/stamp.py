"""The `stamp` section."""

from typing import Annotated

from stepseal.policy.keys import Key, Section, Text
from stepseal.policy.looser import lost_path


class StampRules(Section, frozen=True):
    """Which files a tier record is bound to: by default, all that git doesn't ignore."""

    exclude: Annotated[
        tuple[Text, ...],
        Key(
            "Folders or patterns, such as docs, whose edits leave a tier record current.",
            lambda before, after: lost_path(after, before),
        ),
    ] = ()
