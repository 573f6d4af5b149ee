"""Work for a worker, which can't import a test module."""

import os

from stepseal.errors import StepsealError


def with_pids(fault, items):
    if fault in items:
        raise StepsealError(f"{fault} is bad")
    return [(item, os.getpid()) for item in items]
