"""A Windows job object: holds a process and all that it starts, and ends them when closed."""

import sys

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    CREATE_SUSPENDED = 0x4
    _KILL_ON_JOB_CLOSE = 0x2000
    _EXTENDED_LIMIT_INFORMATION = 9
    _SET_QUOTA_AND_TERMINATE = 0x0101

    _kernel = ctypes.WinDLL("kernel32")
    _kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

    class _BasicLimits(ctypes.Structure):
        _fields_ = (
            ("time_limits", ctypes.c_int64 * 2),
            ("flags", wintypes.DWORD),
            ("working_set", ctypes.c_size_t * 2),
            ("process_limit", wintypes.DWORD),
            ("affinity", ctypes.c_size_t),
            ("scheduling", wintypes.DWORD * 2),
        )

    class _Limits(ctypes.Structure):
        _fields_ = (
            ("basic", _BasicLimits),
            ("io_counters", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    class Job:
        def __init__(self, suspended_pid: int) -> None:
            """Take in a process that was started suspended, so has no children yet, and wake it."""
            import psutil

            job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
            limits = _Limits(_BasicLimits(flags=_KILL_ON_JOB_CLOSE))
            _kernel.SetInformationJobObject(
                job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
            )
            process = wintypes.HANDLE(
                _kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, suspended_pid)
            )
            _kernel.AssignProcessToJobObject(job, process)
            _kernel.CloseHandle(process)
            self._open = [job]
            psutil.Process(suspended_pid).resume()

        def close(self) -> None:
            try:
                _kernel.CloseHandle(self._open.pop())
            except IndexError:
                return
