"""Faults that are the user's to fix. Each is shown as one line, never as a traceback."""

import errno
import os

_FIXES = {
    errno.ENOSPC: "free some space, then run the command again",
    errno.EACCES: "close it in other programs, or check its permissions, and run the command again",
}


class StepsealError(Exception):
    """Something was refused or failed. The message gives the file, the cause and the fix."""

    exit_code = 1


class UsageError(StepsealError):
    """A wrong call or a bad pipeline.yaml."""

    exit_code = 2


def why_no_current_folder() -> str | None:
    """An install swaps a model's whole folder, which leaves a terminal that was in it nowhere."""
    try:
        os.getcwd()
    except FileNotFoundError:
        return "the current folder was replaced or deleted, as an install does; `cd` to it again"
    return None


def describe_os_error(error: OSError) -> str:
    if isinstance(error, FileNotFoundError) and (reason := why_no_current_folder()):
        return reason
    fix = _FIXES.get(error.errno or 0, "fix that, then run the command again")
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{str(error.strerror or error).rstrip('.')}; {fix}"
