"""The `cache` section of pipeline.yaml."""

from stepseal.project.schemas.terms import section

CACHE = section("A cache that is shared with teammates and CI.", {})
