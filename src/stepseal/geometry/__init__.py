"""Mesh algorithms: arrays in, arrays out."""
