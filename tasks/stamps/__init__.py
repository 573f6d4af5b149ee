"""The harnesses of the `stamps` and `stamps-speed` workloads."""
