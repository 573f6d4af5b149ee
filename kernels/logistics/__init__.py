"""A small delivery game: workers, roads and jobs. See docs/kernels/logistics.md."""
