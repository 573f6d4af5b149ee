"""Tier records as in-toto Statements. Only what verifies today is stated."""

import msgspec

from stepseal.policy.project import Project
from stepseal.policy.sections.tiers import TIERS
from stepseal.records.in_toto import Export, statement
from stepseal.records.tier import evidence_path
from stepseal.storage.digests import digest_file
from stepseal.tiers.standing import verify_tier


def recorded_tiers(project: Project) -> list[str]:
    return [tier for tier in TIERS if (project.root / evidence_path(tier)).exists()]


def export_tier(project: Project, tier: str) -> Export:
    """The subjects are the stamp's files, by their exact bytes in this checkout."""
    found = verify_tier(project, tier)
    if not (found.passed and found.record):
        return Export("tier", tier, refusals=[str(found.problem)])
    subjects = {}
    for path, stamped in found.record.files.items():
        file = project.root / path
        subjects[path] = digest_file(file) if file.is_file() and not file.is_symlink() else stamped
    return Export("tier", tier, statement("tier", subjects, msgspec.to_builtins(found.record)))
