"""The review desk: where each model stands, its pictures, and reviews of them."""

import asyncio
import contextlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from stepseal.build.contact import Change, visible_change
from stepseal.build.executor import LocalExecutor
from stepseal.build.notices import version_notices
from stepseal.build.pictures import pictured_steps, redraw
from stepseal.build.reviews import Review, require_sealed, review
from stepseal.errors import StepsealError, UsageError
from stepseal.gate.status import status_of
from stepseal.install.lookalikes import lookalike_warnings
from stepseal.install.presence import InGame
from stepseal.pipeline import LEVELS, STEPS
from stepseal.pipeline.compare import COMPARE
from stepseal.pipeline.facts import Facts, Snapshot
from stepseal.pipeline.game.versions import version_in_game
from stepseal.pipeline.reviews import APPROVE, SHEETS
from stepseal.policy.project import Model, Project
from stepseal.records.names import STEP_NAMES
from stepseal.records.pictures import THUMBNAIL, named_picture, pictures_folder
from stepseal.storage.files import FileFault, Files
from stepseal.storage.stat_cache import StatCache
from stepseal.workbench.workers import BatchQueue, WorkItem
from stepseal.workbench.workspace import Workspace

Json = dict[str, Any]

_STEP_OF_PICTURE = {"sheet": SHEETS, "thumb": SHEETS, "change": SHEETS, "compare": COMPARE}
_ROLES = {"sheet": SHEETS.number, "comparison": COMPARE.number, "approval": APPROVE.number}
_NO_VERSIONS: Json = {"compared": False, "losses": [], "changes": []}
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
        steps = {"steps": STEP_NAMES, "roles": _ROLES, "levels": LEVELS}
        return steps | {"signing": self._key is not None, "models": rows}

    async def picture(self, model: str, subject: str, kind: str, **listed: str) -> bytes:
        """Pictures are a cache: one of today's subject is drawn again if it has gone.

        `listed` is what else the caller was told of the model, and must still be so.
        """
        project = await self._project_with(model)
        if listed:
            await asyncio.to_thread(_check_listed, project, model, kind, listed)
        if kind == "change":
            return Files(project.root).read((await self.change(model, subject)).picture)
        wanted = project, project.models[model], subject, kind
        if data := await asyncio.to_thread(_stored, *wanted):
            return data
        return await self._in_turn(lambda: self._redrawn(*wanted))

    async def change(self, model: str, subject: str) -> Change:
        project = await self._project_with(model)

        def measure() -> Change:
            facts = Facts(Snapshot(project), project.models[model])
            if not facts.record.subject.startswith(subject):
                raise _changed_since_listed(model)
            require_sealed(facts)
            return visible_change(facts, self._executor)

        return await self._in_turn(measure)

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
                if shown.get("drawn") not in (None, _drawn(facts, int(step))):
                    raise StepsealError("it has changed since it was shown; look at it again")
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

    async def _project_with(self, model: str) -> Project:
        project = await asyncio.to_thread(self._workspace.project)
        if model not in project.models:
            raise NoPicture(f"no model is named {model}")
        return project

    async def _in_turn(self, work: Callable[[], Any]) -> Any:
        (item,) = self._batches.submit([WorkItem(lambda workers, item: work())])
        return await asyncio.wrap_future(item)

    def _redrawn(self, project: Project, model: Model, subject: str, kind: str) -> bytes:
        facts, step = Facts(Snapshot(project), model), _STEP_OF_PICTURE[kind]
        if facts.record.subject.startswith(subject) and step in pictured_steps(facts):
            require_sealed(facts)
            redraw(facts, step, self._executor)
        if data := _stored(project, model, subject, kind):
            return data
        raise NoPicture(f"{model.name} has no such picture of those bytes; look at it again")


def _check_listed(project: Project, model: str, kind: str, listed: dict[str, str]) -> None:
    facts = Facts(Snapshot(project), project.models[model])
    today = {
        "manifest": facts.record.manifest,
        "drawn": _drawn(facts, _STEP_OF_PICTURE[kind].number),
        "against": _installed_subject(facts) if "against" in listed else None,
    }
    if any(value != today[key] for key, value in listed.items()):
        raise _changed_since_listed(model)


def _changed_since_listed(model: str) -> NoPicture:
    return NoPicture(f"{model} has changed since it was listed; look at it again")


def _drawn(facts: Facts, step: int) -> str | None:
    """It changes with the step's picture, which may also show another model or version."""
    entry = facts.record.drawn.get(step)
    return entry["digest"] if entry else None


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
        step["drawn"] = _drawn(facts, step["number"])
    row |= _versions(facts) if status.is_sealed else _NO_VERSIONS
    thumbnail = named_picture(model.name, record.subject, THUMBNAIL)
    return row | {
        "advice": status.advice and status.advice.for_person(status.advice.file or model.name),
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
        "before": _before(facts),
    }


def _installed_subject(facts: Facts) -> str | None:
    with contextlib.suppress(StepsealError):
        if old := version_in_game(facts):
            return (old.record.subject if old.record else old.digest)[:12]
    return None


def _versions(facts: Facts) -> Json:
    """How it differs from what it takes the place of. A step's reason explains any fault."""
    with contextlib.suppress(StepsealError):
        return {
            "compared": COMPARE.needs_reader(facts),
            "losses": COMPARE.losses(facts),
            "changes": list(version_notices(facts)),
        }
    return _NO_VERSIONS


def _before(facts: Facts) -> Json | None:
    """What to hold a change against: the files in the game, or else the last other build."""
    if installed := _installed_subject(facts):
        return {"subject": installed, "installed": True}
    subject = facts.record.subject
    if any(review["subject"] == subject for review in facts.history.reviews[-1:]):
        return {"subject": subject[:12], "installed": False}  # only its description has changed
    folder, found = facts.project.root / pictures_folder(facts.model.name), {}
    for path in folder.glob(f"{'[0-9a-f]' * 12}.{THUMBNAIL}"):
        if not subject.startswith(path.name[:12]):
            with contextlib.suppress(OSError):
                found[path.name[:12]] = path.stat().st_mtime_ns
    return {"subject": max(found, key=found.__getitem__), "installed": False} if found else None
