"""Runs the steps that are stale, and records them."""
