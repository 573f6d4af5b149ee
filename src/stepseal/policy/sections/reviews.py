"""The `reviews` section."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from stepseal.policy.keys import Key, Section, Text
from stepseal.policy.looser import compared_by_audit, lost, path_of, widened
from stepseal.records.names import STEP_NUMBERS

ReviewStep = Literal[13, 14, 19]


def _lost_person(before: Any, after: Any) -> bool:
    return lost(before, [*after, STEP_NUMBERS["approve"]])


class Reviews(Section, frozen=True):
    """Who may review a model."""

    signed: Annotated[tuple[ReviewStep, ...], Key("The steps that need a signature.", lost)] = ()
    by_person: Annotated[
        tuple[ReviewStep, ...],
        Key("The steps that no agent may pass. Step 19 is always one.", _lost_person),
    ] = ()
    owners: Annotated[
        tuple[Text, ...],
        Meta(min_length=1),
        Key(
            "Who may give step 19 and allow a loosening, named as in allowed_signers. "
            "By default, anybody.",
            widened,
        ),
    ] = ()
    allowed_signers: Annotated[
        Text, Key("ssh-keygen's list of names and keys.", compared_by_audit)
    ] = "allowed_signers"

    @property
    def signers_path(self) -> str:
        return path_of(self.allowed_signers)

    def is_owner(self, who: str) -> bool:
        return not self.owners or who in self.owners
