"""Exporting the game, with proof that the export holds only what was checked.

`run` has the order of a release. `stage` copies the game, `cleared` says which models may ship,
`export` runs Godot with one of the `presets`, and `publish` puts the result in its place.

`contents` judges a pack with no engine, leaving out `papers`. `origin` proves where each model
came from, by Godot's own notes or against a `reference` import. `recount` loads the models from the
pack, and `start` runs the game. `foreign` judges a pack that somebody else made, and `evidence`
reads, signs and exports the records.
"""
