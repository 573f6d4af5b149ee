"""The work of the steps that a machine does, a file each, named after the step.

Each is `run(job) -> Outcome` over files held in memory (see `job`). `pipeline` declares what a
step reads and when it is stale, and `build` runs it.
"""
