"""Test tiers: which checks there are, how one is run and judged, and what a run leaves."""
