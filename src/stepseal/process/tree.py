"""Finds and ends every process that a child started.

A process belongs to a tree if it is in the child's session, if it carries the tree's token in its
environment (which finds those that detached), or if its parent or its session's leader belongs.
"""

import contextlib
import os
import sys
import time

TOKENS_VARIABLE = "STEPSEAL_TREES"
_PATIENCE_SECONDS = 5


def end_tree(token: str, leader: int | None) -> None:
    """Kill until none is left: a member may start another while we look."""
    import psutil

    out_of_reach = {os.getpid()}
    deadline = time.monotonic() + _PATIENCE_SECONDS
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


def _members(token: str, leader: int | None) -> set[int]:
    import psutil

    living, members = {}, set()
    for pid in psutil.pids():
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
