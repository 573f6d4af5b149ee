"""The one way to ask git a question."""

import os
from collections.abc import Mapping
from pathlib import Path

from stepseal.process.programs import MissingProgram
from stepseal.process.running import output_of

# A hook is given these. With them, git takes the project's folder for the repository's top.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_SECONDS = 600


def git(root: Path, *arguments: str, env: Mapping[str, str] | None = None) -> bytes | None:
    """What git prints, for the repository that holds `root`. None if it fails or is missing."""
    variables = {**dict.fromkeys(_HOOK_VARIABLES), **(env or {})}
    command = ["git", "--no-replace-objects", *arguments]
    try:
        return output_of(command, cwd=root, env=variables, timeout=_SECONDS)
    except MissingProgram:
        return None


def git_line(root: Path, *arguments: str, env: Mapping[str, str] | None = None) -> str | None:
    output = git(root, *arguments, env=env)
    return None if output is None else os.fsdecode(output).rstrip("\r\n")


def git_paths(root: Path, *arguments: str) -> list[str] | None:
    """The sorted paths from a command that was given -z."""
    output = git(root, *arguments)
    if output is None:
        return None
    return sorted({os.fsdecode(path) for path in output.split(b"\0") if path})


def commit_of(root: Path, ref: str) -> str | None:
    if ref.startswith(("-", "^")):
        return None
    return git_line(root, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")


def uncommitted(root: Path) -> list[str]:
    """What differs from HEAD under `root`, new files too, by path from the repository's top."""
    words = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
    return [line[3:] for line in git_paths(root, "--no-optional-locks", *words) or ()]


def in_git(root: Path) -> bool:
    return any(os.path.exists(folder / ".git") for folder in (root, *root.parents))
