"""Interrupts work at its nth write, in a forked child so that a kill is a real one."""

import errno
import itertools
import os
import sys
import traceback

import pytest

_WRITES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link")
_FREE_SPACE = ("os.remove", "os.rmdir")
_FINISHED, _INTERRUPTED, _CRASHED = 0, 9, 70


def each_fault(test):
    """Runs a test with `fault` as "kill" and as "full disk"."""
    for mark in (
        pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork"),
        pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
        pytest.mark.parametrize("fault", ["kill", "full disk"]),
    ):
        test = mark(test)
    return test


def at_every_write(fault, prepare, work):
    """Yields after each `prepare(); work()`, interrupted one write later, until one finishes."""
    for nth in itertools.count():
        prepare()
        if not (child := os.fork()):
            _run_with_fault(work, nth, fault)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code != _CRASHED, f"a traceback after write {nth}"
        yield nth
        if code == _FINISHED:
            return


def _run_with_fault(work, nth, fault):
    seen, code = [], _CRASHED

    def hook(event, arguments):
        if event == "os.mkdir" and os.path.isdir(arguments[0]):
            return
        if event in _WRITES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            seen.append(event)
            if len(seen) > nth and fault == "kill":
                os._exit(_INTERRUPTED)
            if len(seen) > nth and event not in _FREE_SPACE:  # a full disk stays full
                raise OSError(errno.ENOSPC, "No space left on device")

    try:
        sys.dont_write_bytecode = True
        sys.addaudithook(hook)
        work()
        code = _FINISHED if len(seen) <= nth else _INTERRUPTED
    except OSError:
        code = _INTERRUPTED
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)
