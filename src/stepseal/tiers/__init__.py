"""Test tiers: which checks there are, when one must run, and what a run leaves.

`plan` gathers each `Check` from pipeline.yaml and from tasks/ (`task_files`); `ready` holds
the checks that `uses:` names.
`passes` decides whether a check is fresh, and says why not. `run` runs checks and reaches every
verdict. `results` stores a run, and `summary` puts it in words. `stepseal.graph` does the ordering.
`dry_run` says what would run.

Records: `recorder` binds each run to the `stamp` of the source tree, with its `tools`. `evidence`
publishes and signs a record, `standing` judges the records today, and `statements` exports them.
"""
