"""Reading, counting, validating and writing glTF 2.0. Nothing here fetches a URL.

A `Bundle` holds a model's files. `container`, `references` and `count` read only its JSON, `asset`
decodes its data, and `scene`, `rig` and `animation` place that in the world. `validate` judges it.
`tidy`, `carver`, `burial` and `simplify` change geometry, and `rewrite` and `writer` save it.
"""
