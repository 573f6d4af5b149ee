"""The work of each numbered step, a file each."""
