"""Nothing enters the game without proof that it was checked, on those exact bytes."""
