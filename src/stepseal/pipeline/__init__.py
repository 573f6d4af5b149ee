"""The 19 steps, each declared once."""
