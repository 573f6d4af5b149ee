"""An old version's files, which are gone from the game when its source was edited in place."""

import contextlib

from stepseal.gltf.limits import FILE_BYTES
from stepseal.pipeline.facts import Snapshot
from stepseal.storage.digests import digest_bytes
from stepseal.storage.files import FileFault

_MOST_COMMITS = 20


def old_bytes(snapshot: Snapshot, path: str, digest: str) -> bytes | None:
    """The bytes with this digest, from `path`, the cache or the file's last commits."""
    with contextlib.suppress(FileFault):
        if digest_bytes(data := snapshot.files.read(path, FILE_BYTES)) == digest:
            return data
    from stepseal.storage.objects import ObjectStore

    cached = ObjectStore(snapshot.project.cache_dir / "objects").get(digest)
    if cached is not None:
        return cached
    from stepseal.process.git import git, git_line, in_git

    root = snapshot.project.root
    if not in_git(root):
        return None
    commits = git_line(root, "rev-list", f"-{_MOST_COMMITS}", "HEAD", "--", f":(literal){path}")
    for commit in (commits or "").split():
        committed = git(root, "cat-file", "blob", f"{commit}:./{path}")
        if committed is not None and digest_bytes(committed) == digest:
            return committed
    return None
