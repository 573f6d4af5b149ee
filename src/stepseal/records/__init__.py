"""What was recorded about a model: its record and its manifest."""
