"""The harnesses that qualify kernels/bunny. Start with __main__.py."""
