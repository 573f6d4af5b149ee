"""The one doit graph. doit only schedules: it keeps no state, and never says what passed.

`dodo` gathers the tasks of `models`, `tiers`, `receipts` and `project_tasks` for the `doit`
command, and `runner` runs the same tasks for `stepseal`. `tasks` has the task type and the order
of a run. `patches` has every change to doit's own behaviour. `cluster` hands work to Dask.
"""
