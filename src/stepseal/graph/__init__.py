"""Scheduling. The only package that imports doit or Dask."""
