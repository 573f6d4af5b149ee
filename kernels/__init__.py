"""Pure, engine-free computation. Nothing here imports stepseal."""
