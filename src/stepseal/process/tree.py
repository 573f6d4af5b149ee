"""Finds and ends every process that a child started.

A process belongs to a tree if it is in the child's session, if it carries the tree's token in its
environment (which finds those that detached), or if its parent or its session's leader belongs.
"""

import contextlib
import math
import os
import sys
import time

TOKENS_VARIABLE = "STEPSEAL_TREES"
_PATIENCE_SECONDS = 5
_MOST_RECENT = 200
_MARGIN = 16  # for a process that forks and exits while we look
_YOUNG_SECONDS = 0.25  # too short for the system to use up all process numbers


def end_tree(token: str, leader: int | None, age: float = math.inf) -> None:
    """Kill until none is left: a member may start another while we look. `age` is in seconds."""
    import psutil

    out_of_reach = {os.getpid()}
    deadline = time.monotonic() + _PATIENCE_SECONDS
    if age < _YOUNG_SECONDS and not _members(token, leader, only_recent=True):
        return
    while members := _members(token, leader) - out_of_reach:
        for pid in members:
            try:
                psutil.Process(pid).kill()
            except psutil.Error:
                out_of_reach.add(pid)
        if time.monotonic() > deadline:
            return
        time.sleep(0.002)


def end_noted(notes: str) -> None:
    """End the trees that the reaper's notes leave open."""
    trees: dict[str, int | None] = {}
    for line in notes.splitlines():
        token, _, state = line.partition(" ")
        if state == "ended":
            trees.pop(token, None)
        else:
            trees[token] = int(state) if state.isdigit() else None
    for token, leader in trees.items():
        end_tree(token, leader)


def _pids_after(leader: int) -> list[int] | None:
    """The processes made since `leader`, where Linux says so. It numbers them in order."""
    if sys.platform != "linux":
        return None
    try:
        with open("/proc/loadavg", "rb", buffering=0) as file:
            last = int(file.read(128).split()[-1])
    except (OSError, ValueError, IndexError):
        return None
    if not 0 <= last - leader < _MOST_RECENT:  # the numbers may have started again
        return None
    found = []
    for pid in range(leader, last + _MARGIN):
        with contextlib.suppress(OSError):
            if not _in_session(pid, os.getsid(0)):  # as our own threads are, and no child is
                found.append(pid)
    return found


def _members(token: str, leader: int | None, only_recent: bool = False) -> set[int]:
    import psutil

    living, members = {}, set()
    recent = _pids_after(leader) if leader and only_recent else None
    for pid in psutil.pids() if recent is None else recent:
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                continue
            living[pid] = process
            if _in_session(pid, leader) or token in process.environ().get(TOKENS_VARIABLE, ""):
                members.add(pid)
    # Windows keeps a dead parent's number, so there the job object finds descendants instead.
    if not members or sys.platform == "win32":
        return members
    elders = {}
    for pid, process in living.items():
        with contextlib.suppress(psutil.Error, OSError):
            elders[pid] = {process.ppid(), os.getsid(pid)}
    while born := {pid for pid, own in elders.items() if own & members} - members:
        members |= born
    return members


def _in_session(pid: int, leader: int | None) -> bool:
    if sys.platform == "win32":
        return False
    return leader is not None and os.getsid(pid) == leader
