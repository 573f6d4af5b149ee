"""How bytes are named and kept. It knows nothing of models or checks.

`digests` names bytes, and `objects` keeps them by that name. `files` reads the project's files,
with `stat_cache` to avoid hashing them again. `atomic` is the one writer, and `locks` keeps
processes apart. `paths` and `patterns` mean the same on every system, and `text` decodes files.
"""
