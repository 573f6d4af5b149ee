"""Runs the steps that are stale, and records them.

`plan` finds the models with work. A scheduler then drives one `Builder`, which keeps a `ModelRun`
for each. That gathers a step's files (`gather`), hands them to an `Executor`, turns the result
into an entry (`entries`), and seals the chain (`seal`). `reviews` and `marks` record the steps
that people do. `cache` shares built files between clones, and frees space.
"""
