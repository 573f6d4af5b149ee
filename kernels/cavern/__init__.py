"""A seeded cave generator and what a game builds on it. See docs/kernels/cavern.md."""
