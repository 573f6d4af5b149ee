"""Faults that are the user's to mend. Each is shown as one line, never as a traceback."""


class StepsealError(Exception):
    """Something was refused or failed. The message gives the file, the cause and the cure."""

    exit_code = 1


class UsageError(StepsealError):
    """A wrong call or a bad pipeline.yaml."""

    exit_code = 2
