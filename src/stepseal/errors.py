"""Faults that are the user's to mend. Each is shown as one line, never as a traceback."""

import errno

_CURES = {
    errno.ENOSPC: "free some space, then run the command again",
    errno.EACCES: "check its permissions and that no program holds it, then run the command again",
}


class StepsealError(Exception):
    """Something was refused or failed. The message gives the file, the cause and the cure."""

    exit_code = 1


class UsageError(StepsealError):
    """A wrong call or a bad pipeline.yaml."""

    exit_code = 2


def describe_os_error(error: OSError) -> str:
    cure = _CURES.get(error.errno or 0, "mend that, then run the command again")
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{error.strerror or error}; {cure}"
