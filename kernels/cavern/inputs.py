"""What a designer authors for an expedition, and how it is saved."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from kernels.cavern.rules import Grid, Settings
from kernels.common import documents

Scenario = Literal["generated", "refined", "baked"]
Position = tuple[float, float]  # x and z, in cells


@dataclass
class SettingsResource:
    """Expeditions that hold the same one see each other's edits. An edit starts nothing."""

    value: Settings

    def local_copy(self) -> "SettingsResource":
        return SettingsResource(self.value)


class Inputs(NamedTuple):
    candidates: tuple[Position, ...]
    mask: Grid | None = None
    scenario: Scenario = "generated"

    def checked(self) -> "Inputs":
        if self.scenario not in (known := get_args(Scenario)):
            raise ValueError(f"the scenario is {self.scenario!r}; choose from {', '.join(known)}")
        for position in self.candidates:
            if len(position) != 2:
                raise ValueError(f"a candidate is an x and a z, not {position!r}")
        return self


def save_inputs(path: Path | str, inputs: Inputs) -> None:
    mask = inputs.mask and inputs.mask.packed()
    documents.save(path, {**inputs.checked()._asdict(), "mask": mask})


def load_inputs(path: Path | str) -> Inputs:
    body = documents.load(path, *Inputs._fields)
    mask = body["mask"] and Grid.unpack(body["mask"])
    return Inputs(tuple((x, z) for x, z in body["candidates"]), mask, body["scenario"])
