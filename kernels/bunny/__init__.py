"""A bunny mark: one seeded population, stepped four ways. See docs/kernels/bunny.md."""
