"""The review desk: where each model stands, its pictures, and reviews of them."""

import asyncio
import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from stepseal.build.executor import LocalExecutor
from stepseal.build.pictures import pictured_steps, redraw
from stepseal.build.reviews import Review, require_sealed, review
from stepseal.errors import StepsealError, UsageError
from stepseal.gate.status import status_of
from stepseal.install.lookalikes import lookalike_warnings
from stepseal.install.presence import InGame
from stepseal.pipeline import STEPS
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.reviews import COMPARE, SHEETS
from stepseal.policy.project import Model, Project
from stepseal.records.names import STEP_NAMES
from stepseal.records.pictures import THUMBNAIL, named_picture, pictures_folder
from stepseal.storage.files import FileFault, Files
from stepseal.storage.stat_cache import StatCache
from stepseal.workbench.workers import BatchQueue, WorkItem
from stepseal.workbench.workspace import Workspace

Json = dict[str, Any]

_STEP_OF_PICTURE = {"sheet": SHEETS, "thumb": SHEETS, "compare": COMPARE}
_PNG_START, _PNG_END = b"\x89PNG\r\n\x1a\n", b"IEND\xaeB`\x82"


class NoPicture(StepsealError):
    """There is none of that model and subject, and none can be drawn."""


class Desk:
    def __init__(self, workspace: Workspace, batches: BatchQueue, key: Path | None) -> None:
        self._workspace, self._batches, self._key = workspace, batches, key
        self._executor = LocalExecutor(workspace.project(), len(batches.workers))
        self._in_game = InGame(Files(workspace.project().root))  # as of the last overview
        self._served: dict[str, str] = {}  # the history last given out, for callers that name none

    def overview(self) -> Json:
        project = self._workspace.project(rescan=True)
        stat_cache = StatCache(project.cache_dir)
        snapshot = Snapshot(project, Files(project.root, stat_cache))
        in_game = self._in_game = InGame.of(project, snapshot.files)
        rows = [_row(Facts(snapshot, model), in_game) for model in project.models.values()]
        stat_cache.save()
        self._served = {row["model"]: row["history"] for row in rows}
        unread = {row["model"]: row for row in rows if row["sealed"] and not row["level"]}
        for name, warning in lookalike_warnings(project, unread).items():
            unread[name]["lookalike"] = warning
        return {"steps": STEP_NAMES, "signing": self._key is not None, "models": rows}

    async def picture(self, model: str, subject: str, kind: str, manifest: str = "") -> bytes:
        """Pictures are a cache: one of today's subject is drawn again if it has gone."""
        project = await asyncio.to_thread(self._workspace.project)
        if model not in project.models:
            raise NoPicture(f"no model is named {model}")
        if manifest and manifest != await asyncio.to_thread(_manifest, project, model):
            raise NoPicture(f"{model} has changed since it was listed; look at it again")
        wanted = project, project.models[model], subject, kind
        if data := await asyncio.to_thread(_stored, *wanted):
            return data
        (item,) = self._batches.submit([WorkItem(lambda workers, item: self._redrawn(*wanted))])
        return await asyncio.wrap_future(item)

    def record(self, models: list[Json], step: int, together: bool = False, **given: Any) -> Json:
        """Each model is refused or recorded on its own, from files hashed anew."""
        given |= {"key": self._key, "named": len(models) == 1 and not together}
        snapshot, recorded, refused = Snapshot(self._workspace.project()), [], []
        for shown in models:
            name, seen = shown["model"], (shown["subject"], shown["manifest"])
            try:
                if name not in snapshot.project.models:
                    raise StepsealError("it is no longer in pipeline.yaml")
                facts = Facts(snapshot, snapshot.project.models[name])
                history = shown.get("history") or self._served.get(name)
                review(facts, STEPS[int(step)], Review(seen=seen, seen_history=history, **given))
            except UsageError:
                raise
            except StepsealError as error:
                refused.append({"model": name, "reason": str(error)})
            else:
                recorded.append(_row(facts, self._in_game))
                self._served[name] = facts.history.version
        return {"recorded": recorded, "refused": refused}

    def close(self) -> None:
        self._executor.close()

    def _redrawn(self, project: Project, model: Model, subject: str, kind: str) -> bytes:
        facts, step = Facts(Snapshot(project), model), _STEP_OF_PICTURE[kind]
        if facts.record.subject.startswith(subject) and step in pictured_steps(facts):
            require_sealed(facts)
            redraw(facts, step, self._executor)
        if data := _stored(project, model, subject, kind):
            return data
        raise NoPicture(f"{model.name} has no such picture of those bytes; look at it again")


def _manifest(project: Project, model: str) -> str:
    return Facts(Snapshot(project), project.models[model]).record.manifest


def _stored(project: Project, model: Model, subject: str, kind: str) -> bytes | None:
    try:
        data = Files(project.root).read(named_picture(model.name, subject, f"{kind}.png"))
    except FileFault:
        return None
    return data if data.startswith(_PNG_START) and data.endswith(_PNG_END) else None


def _row(facts: Facts, in_game: InGame) -> Json:
    model, record = facts.model, facts.record
    status = status_of(facts, in_game.holds(record))
    row = status.as_json()
    for step in row["steps"]:
        entry: Mapping[str, Any] = record.steps.get(step["number"], {})
        step["note"] = entry.get("note") or entry.get("words")
        step["warnings"] = entry.get("warnings", [])
    thumbnail = named_picture(model.name, record.subject, THUMBNAIL)
    return row | {
        "class": model.model_class.name,
        "brief": model.brief,
        "subject": record.subject,
        "manifest": record.manifest,
        "history": facts.history.version,
        "sealed": status.is_sealed,
        "thumbnail": (facts.project.root / thumbnail).is_file(),
        "triangles": record.triangles,
        "replaces": model.replaces.get("model") or model.replaces.get("file"),
        "uses": [path for path in record.sources if path not in (model.source, model.spec)],
        "before": _before(facts, in_game.subjects.get(model.name)),
    }


def _before(facts: Facts, installed_subject: str | None) -> Json | None:
    """The thumbnail to hold a change against: the one in the game, or else the latest other."""
    folder, found = facts.project.root / pictures_folder(facts.model.name), {}
    for path in folder.glob(f"{'[0-9a-f]' * 12}.{THUMBNAIL}"):
        if not facts.record.subject.startswith(path.name[:12]):
            with contextlib.suppress(OSError):
                found[path.name[:12]] = path.stat().st_mtime_ns
    if installed_subject and installed_subject[:12] in found:
        return {"subject": installed_subject[:12], "installed": True}
    return {"subject": max(found, key=found.__getitem__), "installed": False} if found else None
