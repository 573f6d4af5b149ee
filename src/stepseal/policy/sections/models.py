"""The `models` and `packs` sections. policy/models.py makes one table of models from them.

The audit follows each model through renames and moves, and compares its entries by these
directions. A key with none counts as loosened by any change.
"""

from typing import Annotated, Any, Required, TypedDict

from stepseal.policy.keys import Key, Text, closed
from stepseal.policy.looser import changed_once_set, compared_by_audit, harmless
from stepseal.policy.sections.classes import Clips
from stepseal.policy.sections.tiers import EXAMPLE


@closed
class Replaces(TypedDict, total=False):
    """What it takes over from. Give one key."""

    nothing: Annotated[Text, Key("Why it replaces nothing.")]
    model: Annotated[Text, Key("A model of this project.")]
    file: Annotated[Text, Key("A model file in the project.")]


def _compares_less(before: Replaces, after: Replaces) -> bool:
    return "nothing" not in before


_CLASS = Key("The class that it is held to.", compared_by_audit)
_InClass = TypedDict("_InClass", {"class": Annotated[Text, _CLASS]})


class Description(_InClass, total=False):
    """The keys that a model and a pack share."""

    brief: Required[Annotated[Text, Key("What it is for.", harmless)]]
    author: Annotated[Text, Key("Who made it. Imported models need one.", changed_once_set)]
    licence: Annotated[
        Text, Key("Its licence, such as CC0-1.0. Imported models need one.", changed_once_set)
    ]
    license: Annotated[Text, Key("Another spelling of licence.")]
    replaces: Required[Annotated[Replaces, Key(looser=_compares_less)]]
    install_as: Annotated[
        Text, Key("Another folder in the game. A model may also give its file name.", harmless)
    ]
    fields: Annotated[dict[str, Any], Key("The game's own data, put in the manifest.", harmless)]
    clips: Annotated[Clips, Key(looser=compared_by_audit)]


@closed
class ModelEntry(Description, total=False):
    """One model: give source or spec."""

    source: Annotated[
        Text, Key("An imported .glb, .gltf, .fbx, .obj or .blend.", compared_by_audit)
    ]
    spec: Annotated[Text, Key("A generated model's spec.", compared_by_audit)]
    example: Annotated[bool, EXAMPLE]


@closed
class PackEntry(Description, total=False):
    """Each matching file is a model, named by its stem."""

    match: Required[
        Annotated[Text, Key("A pattern such as art/dungeon/**/*.glb.", compared_by_audit)]
    ]
    exclude: Annotated[list[Text], Key("Patterns of files to leave out.", compared_by_audit)]
    prefix: Annotated[str, Key("Put before each model's name.", harmless)]
