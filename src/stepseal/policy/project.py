"""pipeline.yaml as objects. Paths held as text are POSIX and relative to the project's root."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from stepseal.policy.sections.classes import GENERATED, IMPORTED, ClassRules, Clips
from stepseal.policy.sections.pipeline import ProjectKeys
from stepseal.storage.paths import CACHE_FOLDER


class ModelClass(ClassRules, frozen=True, kw_only=True):
    name: str
    checks: dict[int, list[str]] = {}  # step -> the project's own files

    @property
    def target(self) -> int:
        return min(self.triangles["target"], self.cap)

    @property
    def cap(self) -> int:
        return self.triangles["cap"]


class Model(Struct, frozen=True):
    name: str
    model_class: ModelClass
    brief: str
    replaces: dict[str, str]
    folder: str  # where it installs, relative to install_to
    source: str | None = None
    spec: str | None = None
    author: str | None = None
    licence: str | None = None
    pack_base: str | None = None  # a pack member's: the folder that its pattern starts from
    entry_name: str | None = None  # the model's file name, when install_as gives one
    fields: dict[str, Any] = {}
    clips: Clips = {}
    pack: int | None = None  # the index of the pack that lists it

    @property
    def class_defaults(self) -> dict[str, Any]:
        """The defaults of its class that depend on where it comes from."""
        return GENERATED if self.spec else IMPORTED

    @property
    def geometry(self) -> str:
        return self.model_class.geometry or str(self.class_defaults["geometry"])

    @property
    def wearer(self) -> str | None:
        return self.clips.get("wearer") or self.model_class.clips.get("wearer")


class Project(ProjectKeys, frozen=True):
    root: Path
    settings: dict[str, Any]  # the whole file as typed, for what is hashed or compared that way
    classes: dict[str, ModelClass] = {}
    models: dict[str, Model] = {}

    @property
    def game(self) -> str:
        """The folder that the audit covers, and that models may be installed in."""
        return self.game_dir or self.install_to

    @property
    def cache_dir(self) -> Path:
        return self.root / CACHE_FOLDER

    def entry_of(self, model: Model) -> dict[str, Any]:
        """Its entry, or its pack's, as typed."""
        if model.pack is None:
            return dict(self.settings["models"][model.name])
        return dict(self.settings["packs"][model.pack])

    def model_dir(self, name: str) -> Path:
        return self.root / self.work_dir / name

    def record_path(self, name: str) -> Path:
        return self.model_dir(name) / f"{name}.pipeline.json"

    def manifest_path(self, name: str) -> Path:
        return self.model_dir(name) / f"{name}.manifest.json"
