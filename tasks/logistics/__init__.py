"""The harnesses that qualify kernels/logistics. Start with __main__.py."""
