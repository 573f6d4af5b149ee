"""pipeline.yaml, read without running anything.

`sections/` declares every key once, with its type, default, help and looser direction (`keys.py`,
`looser.py`). `json_schema.py` derives the schema, `typed_yaml.py` reads the text by that schema,
and `load.py` makes a `Project` of it.
"""
