"""The `reviews` section of pipeline.yaml."""

from stepseal.project.schemas.terms import section

REVIEWS = section("Who may vouch for a model.", {})
