"""`stepseal init`: a working project, fitted to the game that is already there."""
