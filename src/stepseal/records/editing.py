"""Changing a stored record: under its lock, from what is on disk now, in one write."""

from stepseal.policy.project import Project
from stepseal.storage.atomic import write_bytes
from stepseal.storage.digests import digest_bytes


def keep_a_copy(project: Project, name: str, data: bytes) -> str:
    """Save bytes that are about to be overwritten and are kept nowhere else. Gives the path."""
    path = project.cache_dir / "replaced" / digest_bytes(data)[:12] / name
    write_bytes(path, data)
    return path.relative_to(project.root).as_posix()
