"""Faults that are the user's to fix. Each is shown as one line, never as a traceback."""

import errno

_FIXES = {
    errno.ENOSPC: "free some space, then run the command again",
    errno.EACCES: "check its permissions and that no program holds it, then run the command again",
}


class StepsealError(Exception):
    """Something was refused or failed. The message gives the file, the cause and the fix."""

    exit_code = 1


class UsageError(StepsealError):
    """A wrong call or a bad pipeline.yaml."""

    exit_code = 2


def describe_os_error(error: OSError) -> str:
    fix = _FIXES.get(error.errno or 0, "fix that, then run the command again")
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}; {fix}"
