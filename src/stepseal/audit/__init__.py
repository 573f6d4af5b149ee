"""What has been loosened since a git ref, and whether an owner allowed it."""
