"""Caches of built files: the one that a team shares, and this checkout's own."""
