"""Remembers a whole build that had nothing to run, so that the next one can say so at once.

It holds all that `up_to_date` holds for each model, and what the list of models was made from.
Recalling it loads neither the policy nor the steps.
"""

import contextlib
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from stepseal.build.summary import BuildSummary
from stepseal.errors import StepsealError
from stepseal.storage.atomic import write_bytes
from stepseal.storage.paths import CACHE_FOLDER, PIPELINE_FILE
from stepseal.storage.patterns import matching_files
from stepseal.storage.stat_cache import signature

if TYPE_CHECKING:
    from stepseal.build.plan import Plan

_FILE = f"{CACHE_FOLDER}/no-op.json"


def recall_no_op(root: Path) -> tuple[BuildSummary, int] | None:
    """Its summary and how many models there are, if nothing has changed since."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        stored, prefix = json.loads((root / _FILE).read_bytes()), os.path.join(root, "")
        if (
            stored["install"] == _this_install()
            and all(signature(os.stat(prefix + path)) == was for path, was in stored["files"])
            and all(matching_files(root, each) == was for each, was in stored["patterns"])
            and stored["version"] == _engine_version(root, stored["engine"])
        ):
            unread = [(name, step, picture) for name, step, picture in stored["unread"]]
            return BuildSummary(unread=unread), int(stored["models"])
    return None


def remember_no_op(plan: "Plan") -> None:
    """For a plan of every model that found no work."""
    from stepseal.policy.load import load_project

    project, root = plan.project, plan.project.root
    files = plan.up_to_date.files_behind(plan.models)
    # In work_dir, a pack's members also depend on which folders hold records.
    if files is None or any(model.pack_base == project.work_dir for model in plan.models):
        return
    packs = project.settings.get("packs", [])
    patterns = {
        each.strip() for pack in packs for each in (pack["match"], *pack.get("exclude", []))
    }
    with contextlib.suppress(OSError, StepsealError):
        policy = os.stat(root / PIPELINE_FILE)
        stored = {
            "install": _this_install(),
            "files": [(PIPELINE_FILE, signature(policy)), *files.items()],
            "patterns": [(each, matching_files(root, each)) for each in sorted(patterns)],
            "engine": project.settings.get("engine", {}),
            "version": dict(plan.tools.engine),
            "models": len(plan.models),
            "unread": plan.unread,
        }
        # Either may have changed since the plan's project was loaded.
        if plan.stat_cache.may_remember(policy) and load_project(root) == project:
            write_bytes(root / _FILE, json.dumps(stored).encode(), durable=False)


def _this_install() -> str:
    """An upgrade writes these again, and so does a pull in a checkout."""
    package = os.path.dirname(os.path.dirname(__file__))
    with os.scandir(os.path.join(package, "pipeline")) as listing:
        found = sorted(signature(each.stat()) for each in listing if each.is_file())
    return sys.executable + "".join(found)


def _engine_version(root: Path, settings: dict[str, Any]) -> dict[str, str]:
    if settings.get("kind", "builtin") == "builtin":
        return {}
    from stepseal.engines import engine_versions
    from stepseal.policy.keys import attributes_from
    from stepseal.policy.sections.engine import Engine

    return engine_versions(Engine(**attributes_from(Engine, settings)), root)
