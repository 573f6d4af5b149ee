"""The one way into the game, and the audit of what is there."""
