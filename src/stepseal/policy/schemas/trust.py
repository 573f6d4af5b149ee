"""The `reviews` section of pipeline.yaml."""

from stepseal.policy.schemas.terms import list_of, section, text

_STEP = {"type": "integer", "enum": [13, 14, 19]}

REVIEWS = section(
    "Who may vouch for a model.",
    {
        "signed": list_of("The steps that need a signature.", _STEP),
        "by_person": list_of("The steps that no agent may pass. Step 19 is always one.", _STEP),
        "owners": list_of(
            "Who may give step 19, and allow a loosening. By default, anybody.",
            text("A name, as in allowed_signers."),
            minItems=1,
        ),
        "allowed_signers": text("ssh-keygen's list of names and keys. By default allowed_signers."),
    },
)
