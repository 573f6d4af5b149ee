"""Faults that a valid model can have. Each has an id, and a class chooses its level.

`catalogue` has a row for every rule, and is cheap to import. `levels` applies a class's choices to
what was found. A rule that needs only the model is the file named after its id, with
`find(subject)`; `subject` is what it may ask. The other rules are found by their step's own work.
"""

from typing import NamedTuple


class Finding(NamedTuple):
    rule: str
    message: str  # one line: the part and its fault, then the fix

    def __str__(self) -> str:
        return f"{self.message} [{self.rule}]"
