"""The policy: pipeline.yaml, specs and kits, read without running anything."""
