"""A CPU rasteriser, and the pictures that a model is judged by."""
