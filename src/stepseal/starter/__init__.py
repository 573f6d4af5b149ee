"""`stepseal init`: a working project, fitted to the game that is already there.

`survey` looks at the game, `suggest` makes a pipeline.yaml from that, and `scaffold` writes the
files in template/. `add` lists more models later.
"""
