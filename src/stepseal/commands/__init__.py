"""Runs a project's own commands. Tiers, receipts and the cluster all use it.

- `command`: a `Command` and its `CommandResult`. Both are plain data, so they can be sent to
  another machine.
- `runner`: `run_command` runs one in a new home folder, and decides whether it passed.
- `inputs`: the files that a command reads, their digests, and whether they changed during the run.
- `guard` and `watches`: proof that a run left the player's folders and git's files alone.
"""
