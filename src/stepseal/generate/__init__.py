"""Running a kit to get a model."""
