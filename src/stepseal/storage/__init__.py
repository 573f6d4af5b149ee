"""Digests, atomic writes, locks and paths: how bytes are named and kept."""
