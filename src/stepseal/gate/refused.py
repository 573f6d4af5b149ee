"""Refusals that no record holds, such as an install's. With them, `next` doesn't repeat itself.

They are kept in the cache, and count only while the model and the policy stand as they did.
"""

import contextlib
import json
from collections.abc import Mapping
from pathlib import Path

from stepseal.pipeline.facts import Facts, Stale
from stepseal.pipeline.step import Step
from stepseal.policy.project import Project
from stepseal.storage.digests import digest_bytes


def refusal_path(project: Project, model: str) -> Path:
    return project.cache_dir / "refused" / f"{model}.json"


def situation(facts: Facts, template: str, stale: Mapping[Step, Stale]) -> str:
    entries = [entry["digest"] for _, entry in sorted(facts.record.steps.items())]
    reasons = sorted(why.reason for why in stale.values())
    return digest_bytes(json.dumps([template, facts.project.settings, entries, reasons]).encode())


def last_refusal(facts: Facts, template: str, stale: Mapping[Step, Stale]) -> str | None:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        noted = json.loads(refusal_path(facts.project, facts.model.name).read_bytes())
        return str(noted[situation(facts, template, stale)])
    return None
