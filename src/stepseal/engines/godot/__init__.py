"""Godot 3 and 4.

`program` finds the editor and picks its `Adapter` (`godot3`, `godot4`). `batch` imports many models
into a `scratch` project in one start, and probes them. `forecast` predicts the same without an
engine, from `tree`, `suffixes` and `images`; `scene` is its result; `obstacles` is what fails.

`variant` and `binary` read Godot's files, and `game` finds them. `settings` is all that a model's
import depends on: `sidecars`, their `dependencies`, `extracted` images and `saved_meshes`.

`pack` and `embedded` open an export, and `pack_files` says what Godot would load from it. `baked`
finds the meshes in a scene or resource.

For users' own commands: `command_line` reads one, `importing` imports the game first, and
`user_folders` says where its saves are.
"""
