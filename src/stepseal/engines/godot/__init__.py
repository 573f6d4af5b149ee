"""Godot 3 and 4.

`program` finds the editor and picks its `Adapter` (`godot3`, `godot4`). `batch` imports many models
in one start and probes them. `forecast` and `obstacles` predict the same without an engine.

For users' own commands: `command_line` reads one, `importing` imports the game first, and
`user_folders` says where its saves are.
"""
