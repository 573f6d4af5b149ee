"""The harnesses that qualify kernels/cavern. Start with __main__.py."""
