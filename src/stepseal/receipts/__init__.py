"""Receipts: run a workload, keep the evidence, check it and run it again.

- What to run: `plan` reads a workload's entry in pipeline.yaml, and `inputs` finds its files.
  `forgotten` looks for those that it leaves out.
- Running: a `campaign` is all the runs of one workload, in a `workspace`. `cases`, `speed` and
  `captures` each check one part. `scrub` keeps this machine's paths out of what they record.
- Evidence: a `receipt` and its `trace`, kept together by `store`. `values` and `timings` hold the
  rules for the JSON and the times in them.
- Commands: `qualify`, `reproduce`, `verify`, `statements` (export) and `viewing` (the report).
  `bisect` is `reproduce --current`, and `pins` is every tier's look at the tools.
- For the reviewer: `changes` lists results that differ, `history` reads older receipts from git,
  and `capture_reviews` keeps reads and rejections. `refs` finds and copies a baseline's commit.
"""
