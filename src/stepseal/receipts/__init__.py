"""Receipts: run a workload, keep the evidence, check it and run it again."""
