"""The `models` and `packs` sections. policy/models.py makes one table of models from them.

The audit follows each model through renames and moves, so these keys declare no direction.
"""

from typing import Annotated, Any, Required, TypedDict

from stepseal.policy.keys import Key, Text, closed
from stepseal.policy.sections.classes import Clips
from stepseal.policy.sections.tiers import EXAMPLE


@closed
class Replaces(TypedDict, total=False):
    """What it takes over from. Give one key."""

    nothing: Annotated[Text, Key("Why it replaces nothing.")]
    model: Annotated[Text, Key("A model of this project.")]
    file: Annotated[Text, Key("A model file in the project.")]


_InClass = TypedDict("_InClass", {"class": Annotated[Text, Key("The class that it is held to.")]})


class Description(_InClass, total=False):
    """The keys that a model and a pack share."""

    brief: Required[Annotated[Text, Key("What it is for.")]]
    author: Annotated[Text, Key("Who made it. Imported models need one.")]
    licence: Annotated[Text, Key("Its licence, such as CC0-1.0. Imported models need one.")]
    license: Annotated[Text, Key("Another spelling of licence.")]
    replaces: Required[Replaces]
    install_as: Annotated[
        Text, Key("Another folder in the game. A model may also give its file name.")
    ]
    fields: Annotated[dict[str, Any], Key("The game's own data, put in the manifest.")]
    clips: Clips


@closed
class ModelEntry(Description, total=False):
    """One model: give source or spec."""

    source: Annotated[Text, Key("An imported model's .glb or .gltf file.")]
    spec: Annotated[Text, Key("A generated model's spec.")]
    example: Annotated[bool, EXAMPLE]


@closed
class PackEntry(Description, total=False):
    """Each matching file is a model, named by its stem."""

    match: Required[Annotated[Text, Key("A pattern such as art/dungeon/**/*.glb.")]]
    exclude: Annotated[list[Text], Key("Patterns of files to leave out.")]
    prefix: Annotated[str, Key("Put before each model's name.")]
