"""The commit that an arm's ref names, and a copy of the project as it was there."""

import os
from pathlib import Path

from stepseal.errors import StepsealError
from stepseal.process.git import commit_of, git, git_line

_EVERYTHING = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false")
_SUBMODULE_MODE = b"160000 "


def commit_named(root: Path, ref: str) -> str | None:
    """As in `git checkout`, `main...` is the merge base of main and HEAD."""
    if "..." not in ref:
        return commit_of(root, ref)
    one, other = (commit_of(root, side or "HEAD") for side in ref.split("...", 1))
    return git_line(root, "merge-base", one, other) if one and other else None


def copy_commit(inside: Path, commit: str, to: Path, index: Path) -> None:
    """All of the repository that holds `inside`, with its submodules. `index` is a scratch file."""
    top = Path(git_line(inside, "rev-parse", "--show-toplevel") or inside)
    env = {"GIT_INDEX_FILE": str(index)}
    for words in (("read-tree", commit), ("checkout-index", "--all", f"--prefix={to.as_posix()}/")):
        if git(top, *_EVERYTHING, *words, env=env) is None:
            raise StepsealError(f"git can't check out commit {commit[:12]} in {top}; fetch it")
    for line in (git(top, "ls-tree", "-r", "-z", commit) or b"").split(b"\0"):
        if line.startswith(_SUBMODULE_MODE):
            about, _, name = os.fsdecode(line).partition("\t")
            if (top / name / ".git").exists():  # one that isn't set up is empty today, too
                index.unlink(missing_ok=True)
                copy_commit(top / name, about.split()[2], to / name, index)
