"""One adapter an engine: import a model and say what arrived."""
