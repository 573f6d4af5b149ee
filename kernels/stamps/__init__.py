"""Landmarks stamped into a layered terrain. docs/kernels/stamps.md is the manual."""
