"""The top level of pipeline.yaml."""

from typing import Annotated, Literal

from stepseal.policy.keys import Key, Section, Shorthand, Text
from stepseal.policy.looser import compared_by_audit, harmless, lost_path, path_of, switched_off
from stepseal.policy.sections.cache import Cache
from stepseal.policy.sections.classes import ClassEntry
from stepseal.policy.sections.engine import Engine, weaker_engine
from stepseal.policy.sections.models import ModelEntry, PackEntry
from stepseal.policy.sections.release import ReleaseRules
from stepseal.policy.sections.reviews import Reviews
from stepseal.policy.sections.stamp import StampRules
from stepseal.policy.sections.tiers import Tiers
from stepseal.policy.sections.workloads import WorkloadEntry
from stepseal.storage.paths import is_within


def _leaves_models_out(before: str | None, after: str | None) -> bool:
    return before is not None and (after is None or not is_within(path_of(before), path_of(after)))


def _other_path(before: str, after: str) -> bool:
    return path_of(before) != path_of(after)


class ProjectKeys(Section, frozen=True, kw_only=True):
    """The keys that `Project` holds just as they are declared here."""

    install_to: Annotated[Text, Key("The game's folder of models.", _leaves_models_out)] = (
        "game/models"
    )
    game_dir: Annotated[
        Text | None,
        Key("The whole game's folder, if it has models outside install_to.", _leaves_models_out),
    ] = None
    addons: Annotated[
        bool, Key("Whether the audit also judges the addons folders in game_dir.", switched_off)
    ] = False
    work_dir: Annotated[Text, Key("Where built files and records are kept.", _other_path)] = (
        "models"
    )
    credits: Annotated[Text, Key("Step 18: the game's credits file.", _other_path)] = "CREDITS.md"
    kits: Annotated[tuple[Text, ...], Key("Folders that hold kits.", lost_path)] = ("kernels/kits",)
    engine: Annotated[Engine, Key(looser=weaker_engine)] = Engine()
    reviews: Reviews = Reviews()
    cache: Annotated[
        Cache,
        Key(
            "A cache of built files that is shared with teammates and CI: a folder or a URL.",
            lambda before, after: bool(after),
            shorthand=Shorthand(Text, lambda place: {"at": place}),
        ),
    ] = Cache()
    tiers: Annotated[Tiers, Key(looser=compared_by_audit)] = Tiers()
    stamp: StampRules = StampRules()
    release: ReleaseRules = ReleaseRules()
    guard: Annotated[
        tuple[Text, ...] | None,
        Key(
            "Folders that no run may change. Each may start with ~ and hold $VARIABLES. "
            "By default, Godot's user folders.",
            lost_path,
        ),
    ] = None
    workloads: Annotated[dict[str, WorkloadEntry], Key("Workloads to qualify, by name.")] = {}


class Pipeline(ProjectKeys, frozen=True, kw_only=True):
    """A stepseal project's policy."""

    format: Annotated[Literal[1], Key("Write `format: 1`.", harmless)]
    classes: Annotated[dict[str, ClassEntry], Key("Classes by name.", compared_by_audit)] = {}
    models: Annotated[dict[str, ModelEntry], Key("Models by name.", compared_by_audit)] = {}
    packs: Annotated[list[PackEntry], Key("Folders of models.", compared_by_audit)] = []
