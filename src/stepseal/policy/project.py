"""pipeline.yaml as objects. Paths held as text are POSIX and relative to the project's root."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from stepseal.storage.paths import CACHE_FOLDER


@dataclass(frozen=True)
class Engine:
    kind: str = "builtin"
    command: tuple[str, ...] = ("godot",)
    version: str | None = None  # a prefix such as "4.3" that the recorded engine must have
    timeout: float = 600


@dataclass(frozen=True)
class ModelClass:
    name: str
    kind: str
    target: int
    cap: int
    geometry: str | None = None
    gaps: dict[str, int] = field(default_factory=dict)
    clips: dict[str, Any] = field(default_factory=dict)
    carve: dict[str, Any] = field(default_factory=dict)
    limits: dict[str, Any] = field(default_factory=dict)
    snap: bool = False
    sockets: dict[str, dict[str, Any]] = field(default_factory=dict)
    size: dict[str, list[float]] = field(default_factory=dict)
    origin: str | None = None
    fields: dict[str, Any] | None = None
    lods: list[float] = field(default_factory=lambda: [0.5, 0.25])
    checks: dict[int, list[str]] = field(default_factory=dict)  # step -> the project's own files


@dataclass(frozen=True)
class Model:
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
    fields: dict[str, Any] = field(default_factory=dict)
    clips: dict[str, Any] = field(default_factory=dict)

    @property
    def geometry(self) -> str:
        return self.model_class.geometry or ("rewrite" if self.spec else "keep")

    @property
    def wearer(self) -> str | None:
        return self.clips.get("wearer") or self.model_class.clips.get("wearer")


@dataclass(frozen=True)
class Project:
    root: Path
    settings: dict[str, Any]  # the whole file, validated; qualify/ reads its sections from here
    install_to: str = "game/models"
    game_dir: str | None = None
    work_dir: str = "models"
    credits: str = "CREDITS.md"
    kits: tuple[str, ...] = ("kernels/kits",)
    engine: Engine = Engine()
    classes: dict[str, ModelClass] = field(default_factory=dict)
    models: dict[str, Model] = field(default_factory=dict)

    @property
    def game(self) -> str:
        """The folder that the audit covers, and that models may be installed in."""
        return self.game_dir or self.install_to

    @property
    def cache_dir(self) -> Path:
        return self.root / CACHE_FOLDER

    def model_dir(self, name: str) -> Path:
        return self.root / self.work_dir / name

    def record_path(self, name: str) -> Path:
        return self.model_dir(name) / f"{name}.pipeline.json"

    def manifest_path(self, name: str) -> Path:
        return self.model_dir(name) / f"{name}.manifest.json"
