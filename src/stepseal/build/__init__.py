"""Runs the steps that are stale, and records them.

`plan` finds the models with work. A scheduler then drives one `Builder`, which keeps a `ModelRun`
for each. That gathers a step's files (`gather`), hands an `Executor` the stale steps as one job
(`chain`), turns each result into an entry (`entries`), and seals them (`seal`). `reviews` and
`marks` record the steps that people do. `saves` tells a watching build when to go again.
`up_to_date` and `no_op` remember what had no work. `cache` shares built files between clones, and
frees space.
"""
