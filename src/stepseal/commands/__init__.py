"""Runs a project's own commands. Tiers, receipts and the cluster all use it.

- `command`: a `Command` and its `CommandResult`. Both are plain data, so they can be sent to
  another machine.
- `runner`: `run_command` runs one in a new home folder, and decides whether it passed.
  `set_aside` moves its old outputs away first, and `junit` reads its test results.
- `inputs`: the files that a command reads, their digests, and whether they changed during the run.
  `named` finds those that `inputs` leaves out, and `isolation` runs a command without the rest.
- `guard` and `watches`: proof that a run left the player's folders and git's files alone.
- `exec`: any command, on the user's terminal, with a new home and the guard.
"""
